/* Breadth-first search. level[v] is the fewest edges on any path from `source` to vertex v, or -1
 * if there is no path of at most `depth` edges. The graph is directed, and in CSR form: the edges
 * from v lead to target[edge_start[v]] up to, but not including, target[edge_start[v + 1]].
 * A vertex may have no edges, an edge to itself, or several edges to one target.
 *
 * This version is right, but at every level it looks at every vertex. */

constexpr int BLOCK = 256;
constexpr int UNSEEN = -1;

__global__ void start(int *level, int source) { level[source] = 0; }

/* Two threads may find one vertex at once. That race is harmless here: both write the same. */
__global__ void expand(const int *edge_start, const int *target, int *level, int vertices,
                       int current)
{
    const int v = blockIdx.x * BLOCK + threadIdx.x;
    if (v >= vertices || level[v] != current)
        return;
    const int end = edge_start[v + 1];
    for (int e = edge_start[v]; e < end; e++) {
        const int neighbour = target[e];
        if (level[neighbour] == UNSEEN)
            level[neighbour] = current + 1;
    }
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    cudaMemset(level, 0xff, vertices * sizeof(int)); /* four bytes of 0xff make -1 */
    start<<<1, 1>>>(level, source);
    for (int current = 0; current < depth; current++)
        expand<<<(vertices + BLOCK - 1) / BLOCK, BLOCK>>>(edge_start, target, level, vertices,
                                                          current);
}
