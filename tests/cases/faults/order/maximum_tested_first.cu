__device__ int most;
__global__ void largest(float *in)
{
    int x = 1000 * in[32 * blockIdx.x + threadIdx.x];
    if (x > most)
        atomicMax(&most, x);
}
