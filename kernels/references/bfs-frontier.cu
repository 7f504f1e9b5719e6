/* The graph of the breadth-first search lab, and its right answer, found by one thread. */

#include "random.cuh"

/* Vertices come in pairs, which share their edges at random. So a vertex has from none to twice
 * the mean, except that the source keeps its even share. */
__device__ int first_edge(size_t i, int vertices, int degree, int reach, int depth, unsigned seed)
{
    const bool even_share = i % 2 == 0 || i == vertices || i / 2 == vertices / 3 / 2;
    const int extra = (int)__umulhi(2 * degree + 1, random_bits(~seed, i)) - degree;
    return i * degree + (even_share ? 0 : extra);
}

/* The vertices lie on a ring, and an edge leads at most about `reach` places either way. A short
 * reach makes many small frontiers, as in a road map, and a long one a few large frontiers. */
__device__ int edge_target(size_t i, int vertices, int degree, int reach, int depth, unsigned seed)
{
    const unsigned from = (unsigned)i / degree;
    return (from + vertices - reach + __umulhi(2 * reach + 1, random_bits(seed, i))) % vertices;
}

__global__ void search(const int *edge_start, const int *target, int *level, int *queue, int source,
                       int depth)
{
    level[source] = 0;
    queue[0] = source;
    for (int head = 0, tail = 1; head < tail; head++) {
        const int v = queue[head], next_level = level[v] + 1, end = edge_start[v + 1];
        if (next_level > depth)
            return;
#pragma unroll 1
        for (int e = edge_start[v]; e < end; e++) {
            const int neighbour = target[e];
            if (level[neighbour] < 0) {
                level[neighbour] = next_level;
                queue[tail++] = neighbour;
            }
        }
    }
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    int *queue;
    cudaMalloc(&queue, vertices * sizeof(int));
    cudaMemset(level, 0xff, vertices * sizeof(int));
    search<<<1, 1>>>(edge_start, target, level, queue, source, depth);
    cudaFree(queue);
}
