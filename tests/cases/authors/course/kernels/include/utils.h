#pragma once

struct Layer {
    int batch, maps, channels, height, width, k;
};

/* The input of one channel of one image, at a row and a column. */
__device__ inline float input_at(const float *x, Layer l, int image, int channel, int row,
                                 int column)
{
    return x[((image * l.channels + channel) * (l.height + l.k - 1) + row) * (l.width + l.k - 1) +
             column];
}
