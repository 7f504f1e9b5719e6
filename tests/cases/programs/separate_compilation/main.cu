// Bounces particles between walls, using device functions and variables defined in another file.
#include <cstdio>
#include "particle.cuh"

__global__ void simulate(Particle *p, int steps) {
    for (int s = 0; s < steps; s++) p[threadIdx.x].advance();
}

int main() {
    Particle h[48], *d;
    for (int i = 0; i < 48; i++) h[i] = {i, i % 9 - 4};
    int width = 50, count;
    cudaMemcpyToSymbol(wall, &width, sizeof width);
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    simulate<<<1, 48>>>(d, 40);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, bounces, sizeof count);
    printf("positions %d %d %d, %d bounces\n", h[0].x, h[20].x, h[47].x, count);
    cudaFree(d);
}
