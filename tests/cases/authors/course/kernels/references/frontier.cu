#include "graph.cuh"

__global__ void expand(const int *ends, int *level, int *count, int *next, int n)
{
    int found = 0;
    for (int edge = 3 * n - 1; edge >= 0; edge--)
        if (level[edge / 3] == 0 && level[ends[edge]] < 0) {
            level[ends[edge]] = 1;
            next[found++] = ends[edge];
        }
    *count = found;
}

extern "C" void solve(const int *ends, int *level, int *count, int *next, int n)
{
    expand<<<1, 1>>>(ends, level, count, next, n);
}
