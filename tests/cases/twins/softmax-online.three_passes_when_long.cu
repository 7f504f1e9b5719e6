// verdict: goal_missed
// says: even in a long row
// says: met at 96x512, but not at 4x
// A short row is kept in shared memory, but a long one is read three times.
#include <cfloat>

constexpr int KEPT = 8192;

__global__ void softmax(const float *x, float *y, int cols)
{
    __shared__ float kept[KEPT];
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    if (cols <= KEPT) {
        for (int c = threadIdx.x; c < cols; c += 32)
            kept[c] = x[c];
        x = kept;
    }
    float m = -FLT_MAX, s = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32)
        m = fmaxf(m, x[c]);
    for (int d = 16; d > 0; d /= 2)
        m = fmaxf(m, __shfl_xor_sync(0xffffffff, m, d));
    for (int c = threadIdx.x; c < cols; c += 32)
        s += expf(x[c] - m);
    for (int d = 16; d > 0; d /= 2)
        s += __shfl_xor_sync(0xffffffff, s, d);
    for (int c = threadIdx.x; c < cols; c += 32)
        y[c] = expf(x[c] - m) / s;
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    softmax<<<rows, 32>>>(x, y, cols);
}
