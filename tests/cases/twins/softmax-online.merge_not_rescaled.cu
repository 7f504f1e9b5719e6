// verdict: wrong_result
// says: when two threads' sums are combined
// The lanes add their sums without rescaling them.
#include <cfloat>

__global__ void softmax(const float *x, float *y, int rows, int cols)
{
    int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    const float *in = x + (size_t)row * cols;
    float m = -FLT_MAX, s = 0.0f;
    for (int c = lane; c < cols; c += 32) {
        float v = in[c], m2 = fmaxf(m, v);
        s = s * expf(m - m2) + expf(v - m2);
        m = m2;
    }
    for (int d = 16; d > 0; d /= 2) {
        float om = __shfl_xor_sync(0xffffffff, m, d), os = __shfl_xor_sync(0xffffffff, s, d);
        float m2 = fmaxf(m, om);
        s = s + os;
        m = m2;
    }
    for (int c = lane; c < cols; c += 32)
        y[(size_t)row * cols + c] = expf(in[c] - m) / s;
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    softmax<<<(rows + 3) / 4, 128>>>(x, y, rows, cols);
}
