// Estimates pi with a few threads, each with its own cuRAND state.
#include <curand_kernel.h>
#include <stdio.h>
#define THREADS 8
#define DARTS 1000

__global__ void setup(curandState *states) { curand_init(2024, threadIdx.x, 0, &states[threadIdx.x]); }

__global__ void throwDarts(curandState *states, int *hits, float *normal) {
    curandState s = states[threadIdx.x];
    int inside = 0;
    for (int i = 0; i < DARTS; i++) {
        float x = curand_uniform(&s), y = curand_uniform(&s);
        inside += x * x + y * y <= 1.0f;
    }
    atomicAdd(hits, inside);
    normal[threadIdx.x] = curand_normal(&s);
    states[threadIdx.x] = s;
}

int main() {
    curandState *states;
    int *d_hits, hits;
    float *d_normal, normal[THREADS];
    cudaMalloc(&states, THREADS * sizeof(curandState));
    cudaMalloc(&d_hits, sizeof(int));
    cudaMalloc(&d_normal, sizeof normal);
    cudaMemset(d_hits, 0, sizeof(int));
    setup<<<1, THREADS>>>(states);
    throwDarts<<<1, THREADS>>>(states, d_hits, d_normal);
    cudaMemcpy(&hits, d_hits, sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemcpy(normal, d_normal, sizeof normal, cudaMemcpyDeviceToHost);
    printf("%d hits, pi is about %.4f\n", hits, 4.0 * hits / (THREADS * DARTS));
    printf("normal draws %.2f %.2f\n", normal[0], normal[THREADS - 1]);
    cudaFree(states); cudaFree(d_hits); cudaFree(d_normal);
}
