__global__ void twice(float *x, int columns)
{
    x[threadIdx.y * columns + threadIdx.x] *= 2;
}
