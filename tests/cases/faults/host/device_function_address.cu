// The function's address is copied from a device variable.
typedef float (*Op)(float, float);
__host__ __device__ float plus(float x, float y) { return x + y; }
__device__ Op on_device = plus;

__global__ void apply(Op op, const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = op(a[i], b[i]);
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    Op op;
    cudaMemcpyFromSymbol(&op, on_device, sizeof op);
    apply<<<(n + 255) / 256, 256>>>(op, a, b, c, n);
}
