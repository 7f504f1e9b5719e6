/* The grid moves along the array, by its own size at each iteration. */

__global__ void add_100(int *data, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        data[i] += 100;
}
