__global__ void expand(const int *ends, int *level, int *count, int *next, int n)
{
    const int edge = blockIdx.x * blockDim.x + threadIdx.x;
    if (edge < 3 * n && atomicAdd(&level[edge / 3], 0) == 0 && atomicCAS(&level[ends[edge]], -1, 1) < 0)
        next[atomicAdd(count, 1)] = ends[edge];
}

extern "C" void solve(const int *ends, int *level, int *count, int *next, int n)
{
    cudaMemset(count, 0, sizeof(int));
    expand<<<(3 * n + 127) / 128, 128>>>(ends, level, count, next, n);
}
