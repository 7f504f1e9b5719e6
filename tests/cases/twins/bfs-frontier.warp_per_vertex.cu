// verdict: pass
// A large fixed grid gives each vertex a warp, and all the frontiers lie in one queue.
__global__ void start(int *level, int *queue, int *bounds, int source)
{
    level[source] = 0;
    queue[0] = source;
    bounds[0] = 0, bounds[1] = bounds[2] = 1;
}

__global__ void advance(int *bounds) { bounds[0] = bounds[1], bounds[1] = bounds[2]; }

__global__ void expand(const int *edge_start, const int *target, int *level, int *queue,
                       int *bounds, int current)
{
    int end = bounds[1];
    for (int i = bounds[0] + blockIdx.x * 8 + threadIdx.y; i < end; i += gridDim.x * 8) {
        int v = queue[i];
        for (int e = edge_start[v] + threadIdx.x; e < edge_start[v + 1]; e += 32)
            if (atomicMin((unsigned *)&level[target[e]], current + 1) == 0xffffffff)
                queue[atomicAdd(&bounds[2], 1)] = target[e];
    }
}

extern "C" void solve(const int *edge_start, const int *target, int *level, int vertices, int edges,
                      int source, int depth)
{
    int *queue, *bounds;
    cudaMalloc(&queue, vertices * sizeof(int));
    cudaMalloc(&bounds, 3 * sizeof(int));
    cudaMemset(level, 0xff, vertices * sizeof(int));
    start<<<1, 1>>>(level, queue, bounds, source);
    for (int current = 0; current < depth; current++) {
        expand<<<1024, dim3(32, 8)>>>(edge_start, target, level, queue, bounds, current);
        advance<<<1, 1>>>(bounds);
    }
    cudaFree(queue);
    cudaFree(bounds);
}
