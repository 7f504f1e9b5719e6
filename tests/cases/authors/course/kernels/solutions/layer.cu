#include "utils.h"

__global__ void layer(const float *x, const float *w, float *y, Layer l)
{
    const int at = blockIdx.x * blockDim.x + threadIdx.x, map = blockIdx.y, image = blockIdx.z;
    if (at >= l.height * l.width)
        return;
    float sum = 0;
    for (int c = 0; c < l.channels; c++)
        for (int p = 0; p < l.k; p++)
            for (int q = 0; q < l.k; q++)
                sum += input_at(x, l, image, c, at / l.width + p, at % l.width + q) *
                       w[((map * l.channels + c) * l.k + p) * l.k + q];
    y[(image * l.maps + map) * l.height * l.width + at] = sum;
}
