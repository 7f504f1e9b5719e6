// Orders a producer and a consumer in streams of different priority with an event, and polls for the end.
#include <iostream>

__global__ void produce(int *v) { v[threadIdx.x] = threadIdx.x * threadIdx.x; }
__global__ void consume(const int *v, int *out) { out[threadIdx.x] = v[255 - threadIdx.x] + 1; }

int main() {
    int least, greatest, priority;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t low, high;
    cudaStreamCreateWithPriority(&low, cudaStreamNonBlocking, least);
    cudaStreamCreateWithPriority(&high, cudaStreamNonBlocking, greatest);
    cudaStreamGetPriority(high, &priority);
    std::cout << std::boolalpha << "priority kept: " << (priority == greatest) << ", above the least: " << (greatest < least) << "\n";
    int *v, *out, *host;
    cudaMalloc(&v, 256 * sizeof(int));
    cudaMalloc(&out, 256 * sizeof(int));
    cudaMallocHost(&host, 256 * sizeof(int));
    cudaEvent_t produced, done;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);
    cudaEventCreate(&done);
    produce<<<1, 256, 0, low>>>(v);
    cudaEventRecord(produced, low);
    cudaStreamWaitEvent(high, produced, 0);
    consume<<<1, 256, 0, high>>>(v, out);
    cudaMemcpyAsync(host, out, 256 * sizeof(int), cudaMemcpyDeviceToHost, high);
    cudaEventRecord(done, high);
    while (cudaEventQuery(done) == cudaErrorNotReady) {}
    std::cout << host[0] << " " << host[100] << " " << host[255] << "\n";
    while (cudaStreamQuery(low) == cudaErrorNotReady) {}
    std::cout << "low stream: " << cudaGetErrorName(cudaStreamQuery(low)) << "\n";
    cudaEventDestroy(produced); cudaEventDestroy(done);
    cudaStreamDestroy(low); cudaStreamDestroy(high);
    cudaFree(v); cudaFree(out); cudaFreeHost(host);
}
