// Draws a table on a surface, then changes it in place with a second kernel.
#include <cstdio>

__global__ void draw(cudaSurfaceObject_t s) {
    int x = threadIdx.x, y = threadIdx.y;
    surf2Dwrite((x + 1) * (y + 1), s, x * sizeof(int), y);
}

__global__ void negateOdd(cudaSurfaceObject_t s) {
    int x = threadIdx.x, y = threadIdx.y, v;
    surf2Dread(&v, s, x * sizeof(int), y);
    if (v & 1) surf2Dwrite(-v, s, x * sizeof(int), y);
}

int main() {
    const int W = 8, H = 5;
    auto format = cudaCreateChannelDesc<int>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, W, H, cudaArraySurfaceLoadStore);
    cudaResourceDesc res = {};
    res.resType = cudaResourceTypeArray;
    res.res.array.array = array;
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &res);
    draw<<<1, dim3(W, H)>>>(surface);
    negateOdd<<<1, dim3(W, H)>>>(surface);
    int h[H][W];
    cudaMemcpy2DFromArray(h, sizeof h[0], array, 0, 0, sizeof h[0], H, cudaMemcpyDeviceToHost);
    for (auto &row : h) {
        for (int v : row) printf("%4d", v);
        printf("\n");
    }
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
}
