// verdict: pass
/* Has two 16-byte loads of each array in flight. */
__device__ float4 update(float a, float4 x, float4 y)
{
    return make_float4(a * x.x + y.x, a * x.y + y.y, a * x.z + y.z, a * x.w + y.w);
}

__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x, first = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 *x4 = (const float4 *)x;
    float4 *y4 = (float4 *)y;
    int i = first;
    for (; i + stride < n / 4; i += 2 * stride) {
        float4 x0 = x4[i], y0 = y4[i], x1 = x4[i + stride], y1 = y4[i + stride];
        y4[i] = update(a, x0, y0);
        y4[i + stride] = update(a, x1, y1);
    }
    if (i < n / 4)
        y4[i] = update(a, x4[i], y4[i]);
    i = n / 4 * 4 + first;
    if (i < n)
        y[i] = a * x[i] + y[i];
}
