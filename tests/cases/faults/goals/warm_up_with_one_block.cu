// A warm-up with another grid is overwritten, so it does not count.
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    add<<<1, 32>>>(a, b, c, n);
    cudaDeviceSynchronize();
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
