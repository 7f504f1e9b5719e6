/* y[i] = a * x[i] + y[i] for each i below n. The lab launches this kernel for you, with at most 128
 * blocks of 256 threads, so keep its name and its parameters.
 * This is right, but a warp stops to wait for memory in every iteration. */

__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    const int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}
