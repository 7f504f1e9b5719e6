// Sums the first four values of each row as a float4, though the rows are six floats long.
#include <cstdio>

__global__ void headSums(const float *matrix, int cols, float *out) {
    int r = threadIdx.x;
    float4 v = *reinterpret_cast<const float4 *>(matrix + r * cols); // fault
    out[r] = v.x + v.y + v.z + v.w;
}

int main() {
    const int rows = 32, cols = 6;
    float h[rows * cols], *matrix, *out;
    for (int i = 0; i < rows * cols; i++) h[i] = i;
    cudaMalloc(&matrix, sizeof h);
    cudaMalloc(&out, rows * sizeof(float));
    cudaMemcpy(matrix, h, sizeof h, cudaMemcpyHostToDevice);
    headSums<<<1, rows>>>(matrix, cols, out);
    cudaError_t e = cudaDeviceSynchronize();
    if (e != cudaSuccess) {
        printf("kernel failed: %s\n", cudaGetErrorName(e));
        return 1;
    }
    cudaMemcpy(h, out, rows * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%.0f %.0f\n", h[0], h[1]);
    cudaFree(matrix);
    cudaFree(out);
}
