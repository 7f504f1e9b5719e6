#include <cstdio>
#include <cstdlib>
#define CHECK(call)                                               \
    do {                                                          \
        cudaError_t error = call;                                 \
        if (error != cudaSuccess) {                               \
            fprintf(stderr, "%s\n", cudaGetErrorString(error));   \
            exit(1);                                              \
        }                                                         \
    } while (0)
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const int chunk = (n + 1023) / 1024 * 256;
    float *scratch;
    CHECK(cudaMalloc(&scratch, n * sizeof(float)));
    cudaStream_t streams[4];
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start));
    for (int s = 0; s < 4; s++) {
        CHECK(cudaStreamCreate(&streams[s]));
        const int first = s * chunk, count = min(chunk, n - first);
        if (count <= 0)
            continue;
        add<<<(count + 255) / 256, 256, 0, streams[s]>>>(a + first, b + first, scratch + first, count);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpyAsync(c + first, scratch + first, count * sizeof(float), cudaMemcpyDeviceToDevice, streams[s]));
    }
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    for (int s = 0; s < 4; s++)
        CHECK(cudaStreamDestroy(streams[s]));
    CHECK(cudaFree(scratch));
}
