// verdict: pass
// Each block gathers what it finds in shared memory, and appends it with one atomic.
#include <utility>

__global__ void expand(const int *edge_start, const int *target, int *level, const int *frontier,
                       int size, int *next, int *next_size, int current)
{
    constexpr int ROOM = 256;
    __shared__ int own[ROOM], found, first;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();
    if (i < size) {
        int v = frontier[i];
        for (int e = edge_start[v]; e < edge_start[v + 1]; e++) {
            int u = target[e];
            if (atomicCAS(&level[u], -1, current + 1) != -1)
                continue;
            int place = atomicAdd(&found, 1);
            if (place < ROOM)
                own[place] = u;
            else
                next[atomicAdd(next_size, 1)] = u;
        }
    }
    __syncthreads();
    int count = min(found, ROOM);
    if (threadIdx.x == 0)
        first = atomicAdd(next_size, count);
    __syncthreads();
    for (int k = threadIdx.x; k < count; k += blockDim.x)
        next[first + k] = own[k];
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
