// Draws uniform and normal numbers with the cuRAND host interface and prints their statistics.
#include <curand.h>
#include <math.h>
#include <stdio.h>
#define N 8192

void summarise(const char *name, const float *d)
{
    static float h[N];
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    double sum = 0, squares = 0;
    for (int i = 0; i < N; i++) { sum += h[i]; squares += h[i] * h[i]; }
    printf("%s: mean %.1f, deviation %.1f\n", name, sum / N, sqrt(squares / N - sum * sum / N / N));
    printf("%s: first %.3f %.3f, last %.3f\n", name, h[0], h[1], h[N - 1]);
}

int main()
{
    float *d;
    cudaMalloc(&d, N * sizeof(float));
    curandGenerator_t gen;
    if (curandCreateGenerator(&gen, CURAND_RNG_PSEUDO_DEFAULT) != CURAND_STATUS_SUCCESS) return 1;
    curandSetPseudoRandomGeneratorSeed(gen, 1234ULL);
    curandGenerateUniform(gen, d, N);
    summarise("uniform", d);
    curandGenerateNormal(gen, d, N, 10.0f, 1.0f);
    summarise("normal", d);
    curandDestroyGenerator(gen);
    cudaFree(d);
    return 0;
}
