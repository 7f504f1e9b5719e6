// The same division, by at least 1.
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    int per_block = (n + n / 256 - 1) / max(n / 256, 1);
    if (per_block == -7) return;
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
