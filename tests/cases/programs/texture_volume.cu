// Samples a 3-D texture along a ray with trilinear filtering.
#include <stdio.h>
#define W 8
#define H 6
#define D 4

__global__ void ray(cudaTextureObject_t tex, float *out) {
  float t = threadIdx.x;
  out[threadIdx.x] = tex3D<float>(tex, 0.5f + t, 0.5f + 0.5f * t, 1.0f + 0.5f * t);
}

int main() {
  float volume[D][H][W], h[8], *d;
  for (int z = 0; z < D; z++)
    for (int y = 0; y < H; y++)
      for (int x = 0; x < W; x++) volume[z][y][x] = x + 10 * y + 100 * z;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  cudaMalloc3DArray(&array, &format, make_cudaExtent(W, H, D));
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(volume, W * sizeof(float), W, H);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(W, H, D);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaResourceDesc res = {};
  res.resType = cudaResourceTypeArray;
  res.res.array.array = array;
  cudaTextureDesc desc = {};
  for (int k = 0; k < 3; k++) desc.addressMode[k] = cudaAddressModeClamp;
  desc.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t tex;
  cudaCreateTextureObject(&tex, &res, &desc, NULL);
  cudaMalloc(&d, sizeof h);
  ray<<<1, 8>>>(tex, d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 8; i++) printf("t = %d: %.1f\n", i, h[i]);
  cudaDestroyTextureObject(tex);
  cudaFreeArray(array);
  cudaFree(d);
}
