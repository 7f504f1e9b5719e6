// verdict: race
// says: Nothing orders the two

__global__ void add_100(int *data, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += blockDim.x)
        data[i] += 100;
}
