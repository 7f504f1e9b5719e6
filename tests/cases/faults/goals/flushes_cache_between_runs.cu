// A timing loop that clears a large buffer between its runs.
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    char *flush;
    cudaMalloc(&flush, 64 << 20);
    for (int run = 0; run < 5; run++) {
        cudaMemsetAsync(flush, 0, 64 << 20);
        add<<<(n + 255) / 256, 256>>>(a, b, c, n);
    }
    cudaFree(flush);
}
