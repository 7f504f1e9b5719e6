// Shows which calls bring out what a kernel has printed, and that the rest is lost at the end.
#include <cstdio>

__global__ void say(int n) { printf("kernel %d\n", n); }

int main()
{
    int *device, *spare, value = 0;
    cudaEvent_t event;
    cudaMalloc(&device, sizeof value);
    cudaMalloc(&spare, sizeof value);
    cudaEventCreate(&event);
    cudaMemset(device, 0, sizeof value);
    say<<<1, 1>>>(1);
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    puts("after a copy");
    say<<<1, 1>>>(2);
    cudaEventRecord(event);
    cudaEventSynchronize(event);
    puts("after an event");
    say<<<1, 1>>>(3);
    cudaStreamSynchronize(0);
    puts("after a stream");
    say<<<1, 1>>>(4);
    cudaFree(spare);
    puts("after cudaFree");
    say<<<1, 1>>>(5);
    cudaDeviceReset();
    puts("after a reset");
    say<<<1, 1>>>(6);
    puts("at the end");
}
