/* A 7 x 7 convolution, the plain way: a thread for each pixel, with 0 outside the image. */

__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * cols)
        return;
    double sum = 0;
#pragma unroll
    for (int k = 0; k < 49; k++) {
        const int row = i / cols + k / 7 - 3, col = i % cols + k % 7 - 3;
        if (row >= 0 && row < rows && col >= 0 && col < cols)
            sum += (double)filter[k] * in[row * cols + col];
    }
    out[i] = (float)sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    convolve<<<(rows * cols + 255) / 256, 256>>>(in, filter, out, rows, cols);
}
