// Blurs an image with a 3x3 mask held in constant memory.
#include <stdio.h>
#include <stdlib.h>
#define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { \
    printf("%s at line %d\n", cudaGetErrorString(e), __LINE__); exit(1); } } while (0)
#define W 60
#define H 40

__constant__ float mask[3][3];

__global__ void convolve(const float *in, float *out)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= W || y >= H) return;
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (x + dx >= 0 && x + dx < W && y + dy >= 0 && y + dy < H)
                sum += in[(y + dy) * W + x + dx] * mask[dy + 1][dx + 1];
    out[y * W + x] = sum / 16;
}

int main()
{
    static float image[W * H];
    float h_mask[9] = {1, 2, 1, 2, 4, 2, 1, 2, 1}, *in, *out;
    for (int i = 0; i < W * H; i++) image[i] = i * 31 % 256;
    CHECK(cudaMalloc(&in, sizeof(image)));
    CHECK(cudaMalloc(&out, sizeof(image)));
    CHECK(cudaMemcpy(in, image, sizeof(image), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(mask, h_mask, sizeof(h_mask)));
    convolve<<<dim3(4, 3), dim3(16, 16)>>>(in, out);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(image, out, sizeof(image), cudaMemcpyDeviceToHost));
    double sum = 0;
    for (int i = 0; i < W * H; i++) sum += image[i];
    printf("corner %.4f, centre %.4f, sum %.4f\n", image[0], image[20 * W + 30], sum);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return 0;
}
