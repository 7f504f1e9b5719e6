// Applies weights to a vector after the weights have been freed.
#include <cstdio>

__global__ void weigh(float *v, const float *weights) {
    int i = threadIdx.x;
    v[i] *= weights[i]; // fault
}

float *upload(float value) {
    float h[128], *d;
    for (float &x : h) x = value;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    return d;
}

int main() {
    float *v = upload(8.0f), *weights = upload(0.5f), first = 0;
    for (int pass = 0; pass < 2; pass++) {
        weigh<<<1, 128>>>(v, weights);
        cudaMemcpy(&first, v, sizeof first, cudaMemcpyDeviceToHost);
        printf("pass %d: %.1f\n", pass, first);
        if (pass == 0) cudaFree(weights);
    }
    cudaFree(v);
}
