// Captures a few short kernels and a copy into a graph, and launches it repeatedly.
#include <cstdio>

__global__ void step(unsigned *v, unsigned add) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i] = (v[i] * 3 + add + i) % 1009;
}

int main() {
  const int n = 512;
  unsigned *d, *h;
  cudaMalloc(&d, n * sizeof(unsigned));
  cudaMallocHost(&h, n * sizeof(unsigned));
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaMemsetAsync(d, 0, n * sizeof(unsigned), s);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  for (int k = 0; k < 4; k++) step<<<2, 256, 0, s>>>(d, k);
  cudaMemcpyAsync(h, d, n * sizeof(unsigned), cudaMemcpyDeviceToHost, s);
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(s, &status);
  cudaStreamEndCapture(s, &graph);
  size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  printf("was capturing: %d, nodes: %zu\n", status == cudaStreamCaptureStatusActive, nodes);
  cudaGraphInstantiate(&exec, graph, NULL, NULL, 0);
  for (int run = 0; run < 3; run++) {
    cudaGraphLaunch(exec, s);
    cudaStreamSynchronize(s);
    printf("run %d: %u %u\n", run, h[0], h[n - 1]);
  }
  cudaGraphExecDestroy(exec); cudaGraphDestroy(graph); cudaStreamDestroy(s);
  cudaFree(d); cudaFreeHost(h);
}
