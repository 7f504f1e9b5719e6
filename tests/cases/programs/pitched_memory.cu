// Updates a pitched 2-D array and a pitched 3-D array.
#include <cstdio>
const int W = 21, H = 9, D = 4;

__global__ void update2D(float *base, size_t pitch) {
    float *row = (float *)((char *)base + threadIdx.y * pitch);
    row[threadIdx.x] += 100 * threadIdx.y;
}

__global__ void update3D(cudaPitchedPtr v) {
    char *slice = (char *)v.ptr + blockIdx.x * v.pitch * H;
    int *row = (int *)(slice + threadIdx.y * v.pitch);
    row[threadIdx.x] += 10000 * blockIdx.x + 100 * threadIdx.y + threadIdx.x;
}

int main() {
    float plane[H][W], *d;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) plane[y][x] = x * 0.5f;
    size_t pitch, width = W * sizeof(float);
    cudaMallocPitch(&d, &pitch, width, H);
    cudaMemcpy2D(d, pitch, plane, width, width, H, cudaMemcpyHostToDevice);
    cudaMemset2D(d, pitch, 0, 2 * sizeof(float), H);
    update2D<<<1, dim3(W, H)>>>(d, pitch);
    cudaMemcpy2D(plane, width, d, pitch, width, H, cudaMemcpyDeviceToHost);
    printf("pitch holds a row: %d; values %.1f %.1f %.1f\n", pitch >= width, plane[0][3], plane[4][1], plane[H - 1][W - 1]);

    int volume[D][H][W];
    cudaExtent extent = make_cudaExtent(W * sizeof(int), H, D);
    cudaPitchedPtr v;
    cudaMalloc3D(&v, extent);
    cudaMemset3D(v, 0, extent);
    update3D<<<D, dim3(W, H)>>>(v);
    cudaMemcpy3DParms copy = {0};
    copy.srcPtr = v;
    copy.dstPtr = make_cudaPitchedPtr(volume, W * sizeof(int), W, H);
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy);
    printf("volume: %d %d %d\n", volume[0][0][1], volume[2][5][7], volume[D - 1][H - 1][W - 1]);
    cudaFree(d);
    cudaFree(v.ptr);
}
