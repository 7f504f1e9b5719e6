// A kernel calls a method that lacks __device__.
struct Adder {
    float operator()(float x, float y) const { return x + y; }
};
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = Adder()(a[i], b[i]);
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
