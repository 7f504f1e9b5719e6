// verdict: wrong_result
// says: where it should be 1
// atomicExch overwrites the levels of vertices that were found earlier.
#include <utility>

__global__ void expand(const int *edge_start, const int *target, int *level, const int *frontier,
                       int size, int *next, int *next_size, int current)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size)
        return;
    int v = frontier[i];
    for (int e = edge_start[v]; e < edge_start[v + 1]; e++) {
        int u = target[e];
        if (atomicExch(&level[u], current + 1) == -1)
            next[atomicAdd(next_size, 1)] = u;
    }
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    int *frontier, *next, *next_size, size = 1;
    cudaMalloc(&frontier, vertices * sizeof(int));
    cudaMalloc(&next, vertices * sizeof(int));
    cudaMalloc(&next_size, sizeof(int));
    cudaMemset(level, 0xff, vertices * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    cudaMemcpy(frontier, &source, sizeof(int), cudaMemcpyHostToDevice);
    for (int current = 0; current < depth && size > 0; current++) {
        cudaMemset(next_size, 0, sizeof(int));
        expand<<<(size + 255) / 256, 256>>>(edge_start, target, level, frontier, size, next,
                                            next_size, current);
        cudaMemcpy(&size, next_size, sizeof(int), cudaMemcpyDeviceToHost);
        std::swap(frontier, next);
    }
    cudaFree(frontier);
    cudaFree(next);
    cudaFree(next_size);
}
