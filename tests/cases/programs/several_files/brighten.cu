// Adds to each pixel, stopping at white.
#include "filters.h"

static __global__ void kernel(unsigned char *p, int n, int amount) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[i] = min(255, p[i] + amount);
}

void brighten(unsigned char *pixels, int n, int amount) { kernel<<<(n + 255) / 256, 256>>>(pixels, n, amount); }
