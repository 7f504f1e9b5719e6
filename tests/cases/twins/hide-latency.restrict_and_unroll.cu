// verdict: goal_missed
// says: Load a whole batch into variables first
/* Frees the loads of x, but those of y still follow the stores. */
__global__ void scale_and_add(float a, const float *__restrict__ x, float *__restrict__ y, int n)
{
    const int stride = gridDim.x * blockDim.x;
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}
