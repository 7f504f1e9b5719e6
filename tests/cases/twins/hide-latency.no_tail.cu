// verdict: wrong_result
// says: right only on divisible sizes
/* Leaves out the elements after the last whole batch. */
constexpr int BATCH = 16;

__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    const int stride = gridDim.x * blockDim.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    for (; i + (BATCH - 1) * stride < n; i += BATCH * stride) {
        float xs[BATCH], ys[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            xs[k] = x[i + k * stride];
            ys[k] = y[i + k * stride];
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            y[i + k * stride] = a * xs[k] + ys[k];
    }

}
