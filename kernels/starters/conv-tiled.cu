/* out = the image `in` convolved with a 7 x 7 filter. Both images have `rows` rows of `cols` floats,
 * and a pixel outside the image counts as 0. All three arrays are row-major, in global memory.
 * This is right, but it loads each pixel 49 times, and checks the bounds each time. */

constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;

__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols)
        return;

    const float *centre = in + row * cols + col;
    float sum = 0.0f;
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
#pragma unroll
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            const bool is_inside =
                row + dy >= 0 && row + dy < rows && col + dx >= 0 && col + dx < cols;
            const float pixel = is_inside ? centre[dy * cols + dx] : 0.0f;
            sum += filter[(dy + RADIUS) * SIDE + dx + RADIUS] * pixel;
        }
    }
    out[row * cols + col] = sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    const dim3 block(32, 8);
    const dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    convolve<<<grid, block>>>(in, filter, out, rows, cols);
}
