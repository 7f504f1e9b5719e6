// verdict: goal_missed
// says: not side by side
/* Gives each thread 8 neighbouring elements. */
__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x, first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 8 * first; i < n; i += 8 * stride) {
        float xs[8], ys[8];
        for (int k = 0; k < 8; k++) {
            if (i + k < n) {
                xs[k] = x[i + k];
                ys[k] = y[i + k];
            }
        }
        for (int k = 0; k < 8; k++)
            if (i + k < n)
                y[i + k] = a * xs[k] + ys[k];
    }
}
