#include "utils.h"

__global__ void plain(const float *x, const float *w, float *y, Layer l)
{
    const int i = blockIdx.x, area = l.height * l.width, taps = l.k * l.k;
    const int image = i / area / l.maps, map = i / area % l.maps;
    double sum = 0;
    for (int t = 0; t < l.channels * taps; t++)
        sum += (double)w[map * l.channels * taps + t] *
               input_at(x, l, image, t / taps, i % area / l.width + t % taps / l.k, i % l.width + t % l.k);
    y[i] = sum;
}

extern "C" void solve(const float *x, const float *w, float *y, int batch, int maps, int channels,
                      int height, int width, int k)
{
    plain<<<batch * maps * height * width, 1>>>(x, w, y, Layer{ batch, maps, channels, height, width, k });
}
