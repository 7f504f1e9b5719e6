// blockDim is for device code, and nvcc cannot link a launcher that reads it.
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    add<<<(n + blockDim.x - 1) / blockDim.x, 256>>>(a, b, c, n);
}
