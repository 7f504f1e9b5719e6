__global__ void add_100(int *data, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    if (first < n)
        data[first] += 100;
}
