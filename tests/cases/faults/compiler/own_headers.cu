#include "parts/add.cu"
#include "parts/sizes.h"
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    add<<<blocks_for(n), THREADS>>>(a, b, c, n);
}
