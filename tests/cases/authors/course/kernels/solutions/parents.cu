__global__ void adopt(const int *ends, const int *level, int *parent, int n)
{
    const int edge = blockIdx.x * blockDim.x + threadIdx.x;
    if (edge < 3 * n && level[edge / 3] == 0 && level[ends[edge]] < 0)
        parent[ends[edge]] = edge / 3;
}

extern "C" void solve(const int *ends, const int *level, int *parent, int n)
{
    cudaMemset(parent, 0xff, n * sizeof(int));
    adopt<<<(3 * n + 127) / 128, 128>>>(ends, level, parent, n);
}
