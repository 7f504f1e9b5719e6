/* Launches enough blocks of 8 threads to cover the array. */

extern "C" void solve(const int *in, int *out, int n)
{
    square<<<(n + 7) / 8, 8>>>(in, out, n);
}
