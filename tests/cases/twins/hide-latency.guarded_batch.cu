// verdict: pass
/* Guards each element of a batch, and so needs no second loop. */
__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x, first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += 8 * stride) {
        float xs[8], ys[8];
        for (int k = 0; k < 8; k++) {
            if (i + k * stride < n) {
                xs[k] = x[i + k * stride];
                ys[k] = y[i + k * stride];
            }
        }
        for (int k = 0; k < 8; k++)
            if (i + k * stride < n)
                y[i + k * stride] = a * xs[k] + ys[k];
    }
}
