__global__ void flip_all(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[min(i / 4 * 4 + 4, n) - 1 - i % 4];
}

extern "C" void solve(const int *in, int *out, int n)
{
    flip_all<<<1, 1>>>(in, out, n);
}
