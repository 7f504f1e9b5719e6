extern "C" void solve(const int *in, int *out, int n)
{
    flip<<<(n + 3) / 4, 4>>>(in, out, n);
}
