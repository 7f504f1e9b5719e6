// Sets each pixel to 1 if it is brighter than LEVEL, and otherwise to 0.
#include "filters.h"

static __global__ void kernel(unsigned char *p, int n, int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[i] = p[i] > level;
}

void threshold(unsigned char *pixels, int n) { kernel<<<(n + 255) / 256, 256>>>(pixels, n, LEVEL); }
