/* Launches blocks of 4 threads, with a thread for each element. The length is a multiple of 4. */

extern "C" void solve(const int *in, int *out, int n)
{
    window<<<n / 4, 4>>>(in, out, n);
}
