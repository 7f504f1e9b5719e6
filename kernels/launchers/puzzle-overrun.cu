/* Launches enough blocks of 8 threads to cover the input. */

extern "C" void solve(const int *in, int *out, int n)
{
    gaps<<<(n + 7) / 8, 8>>>(in, out, n);
}
