/* Separates the colours in each row, the plain way: a thread for each pixel, with strided loads. */

__global__ void separate(const float *in, float *out, int rows, int width)
{
    const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= rows * width)
        return;
    for (int colour = 0; colour < 3; colour++)
        out[(pixel / width * 3 + colour) * width + pixel % width] = in[3 * pixel + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<(rows * width + 255) / 256, 256>>>(in, out, rows, width);
}
