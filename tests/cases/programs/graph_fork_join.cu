// Captures a diamond of kernels from two streams that fork and join with events.
#include <iostream>

__global__ void affine(int *out, const int *in, int a, int b) { out[threadIdx.x] = a * in[threadIdx.x] + b; }
__global__ void add(int *out, const int *x, const int *y) { out[threadIdx.x] = x[threadIdx.x] + y[threadIdx.x]; }

int main() {
    const int n = 96;
    int *v, *left, *right;
    cudaMallocManaged(&v, n * sizeof(int));
    cudaMalloc(&left, n * sizeof(int));
    cudaMalloc(&right, n * sizeof(int));
    for (int i = 0; i < n; i++) v[i] = i;
    cudaStream_t first, second;
    cudaEvent_t forked, joined;
    cudaStreamCreate(&first); cudaStreamCreate(&second);
    cudaEventCreate(&forked); cudaEventCreate(&joined);

    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    affine<<<1, n, 0, first>>>(v, v, 1, 1);
    cudaEventRecord(forked, first);
    cudaStreamWaitEvent(second, forked);
    affine<<<1, n, 0, first>>>(left, v, 2, 0);
    affine<<<1, n, 0, second>>>(right, v, 3, -1);
    cudaEventRecord(joined, second);
    cudaStreamWaitEvent(first, joined);
    add<<<1, n, 0, first>>>(v, left, right);
    cudaGraph_t graph;
    cudaStreamEndCapture(first, &graph);

    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, graph);
    for (int i = 0; i < 3; i++) cudaGraphLaunch(exec, first);
    cudaStreamSynchronize(first);
    std::cout << v[0] << " " << v[1] << " " << v[n - 1] << std::endl;
    cudaGraphExecDestroy(exec); cudaGraphDestroy(graph);
    cudaFree(v); cudaFree(left); cudaFree(right);
}
