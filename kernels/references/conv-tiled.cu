/* A 7 x 7 convolution, the plain way: a thread for each pixel, with 0 outside the image. */

__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * cols)
        return;
    const int row = i / cols, col = i % cols;
    double sum = 0;
    for (int y = max(-3, -row); y <= min(3, rows - 1 - row); y++)
        for (int x = -3; x <= 3; x++)
            if (col + x >= 0 && col + x < cols)
                sum += (double)filter[(y + 3) * 7 + x + 3] * in[i + y * cols + x];
    out[i] = (float)sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    convolve<<<(rows * cols + 255) / 256, 256>>>(in, filter, out, rows, cols);
}
