#include "graph.cuh"

__device__ bool is_parent(size_t i, const int *expected, const int *ends, const int *level,
                          const int *parent, int n)
{
    const int from = parent[i];
    if (expected[i] < 0 || from < 0 || from >= n)
        return from == expected[i];
    const bool has_edge = ends[3 * from] == i || ends[3 * from + 1] == i || ends[3 * from + 2] == i;
    if (!has_edge)
        printf("No edge leads from %d to %d.\n", from, (int)i);
    return has_edge && level[from] == 0;
}

__global__ void adopt(const int *ends, const int *level, int *parent, int n)
{
    for (int edge = 3 * n - 1; edge >= 0; edge--)
        if (level[edge / 3] == 0 && level[ends[edge]] < 0)
            parent[ends[edge]] = edge / 3;
}

extern "C" void solve(const int *ends, const int *level, int *parent, int n)
{
    cudaMemset(parent, 0xff, n * sizeof(int));
    adopt<<<1, 1>>>(ends, level, parent, n);
}
