__constant__ int length[1];
__global__ void add(const float *a, const float *b, float *c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length[0])
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    length[0] = n;
    add<<<(n + 255) / 256, 256>>>(a, b, c);
}
