// Says hello from the host, from one GPU thread and from one warp.
#include <stdio.h>

__global__ void helloOnce(int year, float pi)
{
    if (blockIdx.x == 1 && threadIdx.x == 2) {
        printf("Hello from block %d of %d, thread %d of %d\n", blockIdx.x, gridDim.x, threadIdx.x, blockDim.x);
        printf("[%6d] [%-6d] [%#x] [%.3f] [%e] [%s] [%c] [%lld]\n", year, year, year, pi, 1234.5, "text", 'G', 1LL << 40);
    }
}

__global__ void helloWarp()
{
    for (int turn = 0; turn < 8; turn++) {
        if (threadIdx.x == turn)
            printf("Hello from lane %d\n", threadIdx.x);
        __syncthreads();
    }
}

int main()
{
    printf("Hello from the CPU\n");
    helloOnce<<<2, 4>>>(2007, 3.14159f);
    cudaDeviceSynchronize();
    helloWarp<<<1, 8>>>();
    cudaDeviceSynchronize();
    printf("Goodbye\n");
    return 0;
}
