/* Threads of every block add to one counter, and atomicAdd makes them take turns. */

__global__ void positives(const int *in, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > 0)
        atomicAdd(&count[0], 1);
}
