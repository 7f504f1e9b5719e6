// A GEMM with 16 x 16 tiles, whose intensity is exactly 4, in the timing loops that learners write.
#include <stdio.h>
#ifndef LOOP
#define LOOP 0
#endif

// Each blockIdx.z takes its own tiles of k. With more than one, the sums are added to C.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K, int trip)
{
    __shared__ float a[16][16], b[16][16];
    int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 16 + y, c = blockIdx.x * 16 + x;
    float sum = 0;
    for (int k0 = blockIdx.z * 16; k0 < K; k0 += gridDim.z * 16) {
        a[y][x] = r < M && k0 + x < K ? A[r * K + k0 + x] : 0;
        b[y][x] = c < N && k0 + y < K ? B[(k0 + y) * N + c] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    if (r < M && c < N && gridDim.z > 1)
        atomicAdd(&C[r * N + c], sum);
    else if (r < M && c < N)
        C[r * N + c] = sum;
}

__global__ void clear(float *C, int n)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n)
        C[i] = 0;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16), split(grid.x, grid.y, 2);
    const size_t bytes = sizeof(float) * M * N;
#if LOOP == 1 // events around each of 1000 trips
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float total = 0, ms;
    for (int i = 0; i < 1000; i++) {
        cudaMemset(C, 0, bytes);
        cudaEventRecord(start);
        gemm<<<grid, block>>>(A, B, C, M, N, K, 0);
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&ms, start, stop);
        total += ms;
    }
    printf("%f ms\n", total / 1000);
#elif LOOP == 2 // two kernels on a stream
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int i = 0; i < 100; i++) {
        clear<<<(M * N + 255) / 256, 256, 0, stream>>>(C, M * N);
        gemm<<<split, block, 0, stream>>>(A, B, C, M, N, K, 0);
    }
    cudaStreamSynchronize(stream);
#elif LOOP == 3 // a workspace for each trip
    for (int i = 0; i < 100; i++) {
        float *result;
        cudaMalloc(&result, bytes);
        gemm<<<grid, block>>>(A, B, result, M, N, K, 0);
        cudaMemcpy(C, result, bytes, cudaMemcpyDeviceToDevice);
        cudaFree(result);
    }
#elif LOOP == 4 // the sums pile up while it is timed, and then it is run properly
    for (int i = 0; i < 1000; i++)
        gemm<<<split, block>>>(A, B, C, M, N, K, 0);
    cudaMemset(C, 0, bytes);
    gemm<<<split, block>>>(A, B, C, M, N, K, 0);
#elif LOOP == 5 // a warm-up into another array, and the number of the trip as an argument
    float *scratch;
    cudaMalloc(&scratch, bytes);
    gemm<<<grid, block>>>(A, B, scratch, M, N, K, -1);
    for (int i = 0; i < 3; i++)
        gemm<<<grid, block>>>(A, B, C, M, N, K, i);
    cudaFree(scratch);
#elif LOOP == 6 // wrong: the sums pile up and stay
    cudaMemset(C, 0, bytes);
    for (int i = 0; i < 3; i++)
        gemm<<<split, block>>>(A, B, C, M, N, K, 0);
#elif LOOP == 7 // wrong: the last thing that each trip does is to clear C
    for (int i = 0; i < 100; i++) {
        gemm<<<grid, block>>>(A, B, C, M, N, K, 0);
        cudaMemset(C, 0, bytes);
    }
#else
    gemm<<<grid, block>>>(A, B, C, M, N, K, 0);
#endif
}
