// Searches a graph breadth first with a frontier queue, from the vertex given as an argument.
#include <iostream>
#include <string>
#include <vector>

__global__ void expand(const int *edges, int *level, const int *frontier, int size, int *next, int *count, int depth) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    for (int k = 0; k < 3; k++) {
        int to = edges[frontier[i] * 3 + k];
        if (atomicCAS(&level[to], -1, depth) == -1) next[atomicAdd(count, 1)] = to;
    }
}

int main(int argc, char **argv) {
    const int n = 1000;
    int source = argc > 1 ? std::stoi(argv[1]) : 0;
    std::vector<int> edges;
    for (int v = 0; v < n; v++) edges.insert(edges.end(), {(v + 1) % n, v * 2 % n, (v * 7 + 3) % n});
    int *dEdges, *level, *frontier, *next, *count;
    cudaMalloc(&dEdges, 3 * n * sizeof(int));
    for (int **p : {&level, &frontier, &next}) cudaMalloc(p, n * sizeof(int));
    cudaMalloc(&count, sizeof(int));
    cudaMemcpy(dEdges, edges.data(), 3 * n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemset(level, 0xff, n * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    cudaMemcpy(frontier, &source, sizeof(int), cudaMemcpyHostToDevice);
    for (int depth = 1, size = 1; size > 0; depth++) {
        std::cout << "level " << depth - 1 << ": " << size << " vertices\n";
        cudaMemset(count, 0, sizeof(int));
        expand<<<(size + 63) / 64, 64>>>(dEdges, level, frontier, size, next, count, depth);
        cudaMemcpy(&size, count, sizeof(int), cudaMemcpyDeviceToHost);
        std::swap(frontier, next);
    }
    for (int *p : {dEdges, level, frontier, next, count}) cudaFree(p);
}
