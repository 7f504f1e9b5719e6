// verdict: goal_missed
// says: not from a flag or a level for every vertex
// The frontier is a flag for each vertex, so every level still looks at them all.
#include <utility>

__global__ void expand(const int *edge_start, const int *target, int *level, bool *frontier,
                       bool *next, int vertices, int current)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= vertices || !frontier[v])
        return;
    frontier[v] = false;
    for (int e = edge_start[v]; e < edge_start[v + 1]; e++)
        if (atomicCAS(&level[target[e]], -1, current + 1) == -1)
            next[target[e]] = true;
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    bool *flags;
    cudaMalloc(&flags, 2 * vertices);
    cudaMemset(flags, 0, 2 * vertices);
    bool *frontier = flags, *next = flags + vertices;
    cudaMemset(frontier + source, 1, 1);
    cudaMemset(level, 0xff, vertices * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    for (int current = 0; current < depth; current++) {
        expand<<<(vertices + 255) / 256, 256>>>(edge_start, target, level, frontier, next, vertices,
                                                current);
        std::swap(frontier, next);
    }
    cudaFree(flags);
}
