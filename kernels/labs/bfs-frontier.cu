/* Each level of the search works from a list of the vertices that the level before found.
 * Before:  every level read the level of every vertex, to find the few that had work to do.
 * Now:     the thread that claims a vertex appends it to the next frontier. The frontiers' sizes
 *          stay on the device, so the host queues all the launches and waits for none.
 * Predict: each vertex that is reached, and each of its edges, is handled once in the whole search.
 * Needs:   any graph, source and depth. */

constexpr int BLOCK = 128;
constexpr int MAX_BLOCKS = 256;
constexpr int UNSEEN = -1;

__global__ void start(int *level, int *frontier, int *sizes, int source)
{
    level[source] = 0;
    frontier[0] = source;
    sizes[0] = 1;
}

/* The host does not know the frontier's size, so a grid-stride loop covers whatever it is. */
__global__ void expand(const int *edge_start, const int *target, int *level, const int *frontier,
                       int *next, int *sizes, int current)
{
    const int size = sizes[current];
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < size; i += gridDim.x * BLOCK) {
        const int v = frontier[i], end = edge_start[v + 1];
        for (int e = edge_start[v]; e < end; e++) {
            /* Of all the threads that find this vertex, exactly one gets UNSEEN back from the
             * atomic. The plain read before it saves the atomic for a vertex seen long ago. */
            const int neighbour = target[e];
            if (level[neighbour] == UNSEEN &&
                atomicCAS(&level[neighbour], UNSEEN, current + 1) == UNSEEN)
                next[atomicAdd(&sizes[current + 1], 1)] = neighbour;
        }
    }
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    /* No vertex is appended twice, so a frontier never holds more than all of them. */
    int *frontiers[2], *sizes;
    cudaMalloc(&frontiers[0], vertices * sizeof(int));
    cudaMalloc(&frontiers[1], vertices * sizeof(int));
    cudaMalloc(&sizes, (depth + 1) * sizeof(int));
    cudaMemset(sizes, 0, (depth + 1) * sizeof(int));
    cudaMemset(level, 0xff, vertices * sizeof(int)); /* four bytes of 0xff make -1 */

    const int blocks = min((vertices + BLOCK - 1) / BLOCK, MAX_BLOCKS);
    start<<<1, 1>>>(level, frontiers[0], sizes, source);
    for (int current = 0; current < depth; current++)
        expand<<<blocks, BLOCK>>>(edge_start, target, level, frontiers[current % 2],
                                  frontiers[(current + 1) % 2], sizes, current);

    cudaFree(frontiers[0]);
    cudaFree(frontiers[1]);
    cudaFree(sizes);
}
