// A kernel may use the value of a host's const scalar.
const int STEP = 1;
constexpr float ONE = 1.0f;
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i * STEP] + b[i] * ONE;
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
