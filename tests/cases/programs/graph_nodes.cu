// Builds a graph from memset, kernel, copy and host nodes, then changes the kernel's argument.
#include <stdio.h>

__global__ void sumMultiples(int *sum, int step) { atomicAdd(sum, step * (int)threadIdx.x); }

void CUDART_CB show(void *p) { printf("sum = %d\n", *(int *)p); }

int main()
{
    int *d_sum, *h_sum, step = 1;
    cudaMalloc(&d_sum, sizeof(int));
    cudaMallocHost(&h_sum, sizeof(int));
    cudaGraph_t graph;
    cudaGraphNode_t clear, kernel, copy, host;
    cudaGraphCreate(&graph, 0);

    cudaMemsetParams m = {};
    m.dst = d_sum;
    m.value = 0;
    m.elementSize = sizeof(int);
    m.width = m.height = 1;
    cudaGraphAddMemsetNode(&clear, graph, NULL, 0, &m);

    void *args[] = {&d_sum, &step};
    cudaKernelNodeParams k = {};
    k.func = (void *)sumMultiples;
    k.gridDim = dim3(2);
    k.blockDim = dim3(100);
    k.kernelParams = args;
    cudaGraphAddKernelNode(&kernel, graph, &clear, 1, &k);
    cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, h_sum, d_sum, sizeof(int), cudaMemcpyDeviceToHost);
    cudaHostNodeParams h = {show, h_sum};
    cudaGraphAddHostNode(&host, graph, &copy, 1, &h);

    cudaGraphExec_t exec;
    cudaGraphInstantiateWithFlags(&exec, graph, 0);
    for (int run = 0; run < 3; run++) {
        cudaGraphLaunch(exec, 0);
        cudaStreamSynchronize(0);
        step *= 5;
        cudaGraphExecKernelNodeSetParams(exec, kernel, &k);
    }
    printf("status: %s\n", cudaGetErrorName(cudaGetLastError()));
    cudaGraphExecDestroy(exec); cudaGraphDestroy(graph);
    cudaFree(d_sum); cudaFreeHost(h_sum);
    return 0;
}
