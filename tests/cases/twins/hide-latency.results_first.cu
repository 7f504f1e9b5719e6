// verdict: pass
/* Computes a whole batch of results before it stores any. */
__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x, first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += 8 * stride) {
        float results[8];
#pragma unroll
        for (int k = 0; k < 8; k++)
            results[k] = i + k * stride < n ? a * x[i + k * stride] + y[i + k * stride] : 0.0f;
#pragma unroll
        for (int k = 0; k < 8; k++)
            if (i + k * stride < n)
                y[i + k * stride] = results[k];
    }
}
