#include "utils.h"

extern "C" void solve(const float *x, const float *w, float *y, int batch, int maps, int channels,
                      int height, int width, int k)
{
    const dim3 grid((height * width + 63) / 64, maps, batch);
    layer<<<grid, 64>>>(x, w, y, Layer{ batch, maps, channels, height, width, k });
}
