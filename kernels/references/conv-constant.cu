/* A 7 x 7 convolution of an image with a border, the plain way: a thread for each output. */

__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * cols)
        return;
    const float *corner = in + i / cols * (cols + 6) + i % cols;
    double sum = 0;
#pragma unroll
    for (int k = 0; k < 49; k++)
        sum += (double)filter[k] * corner[k / 7 * (cols + 6) + k % 7];
    out[i] = (float)sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    convolve<<<(rows * cols + 255) / 256, 256>>>(in, filter, out, rows, cols);
}
