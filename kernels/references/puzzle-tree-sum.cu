/* Adds up an array. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    out[0] = sum;
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
