// verdict: pass

__global__ void add_100(int *data, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x, each = (n + threads - 1) / threads;
    for (int i = first * each; i < min(n, (first + 1) * each); i++)
        data[i] += 100;
}
