// The host's address of a function means nothing to a kernel.
typedef float (*Op)(float, float);
__host__ __device__ float plus(float x, float y) { return x + y; }

__global__ void apply(Op op, const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = op(a[i], b[i]);
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    Op op = plus;
    apply<<<(n + 255) / 256, 256>>>(op, a, b, c, n);
}
