// verdict: wrong_result
// says: covers only 49 of the 196 bytes of weights
/* Copies 49 bytes of the filter. */
constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;

__constant__ float weights[SIDE][SIDE];

__global__ void convolve(const float *in, float *out, int rows, int cols)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols)
        return;

    const int in_cols = cols + 2 * RADIUS;
    float sum = 0.0f;
#pragma unroll
    for (int y = 0; y < SIDE; y++)
#pragma unroll
        for (int x = 0; x < SIDE; x++)
            sum += weights[y][x] * in[(row + y) * in_cols + col + x];
    out[row * cols + col] = sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    cudaMemcpyToSymbol(weights, filter, SIDE * SIDE, 0, cudaMemcpyDeviceToDevice);

    const dim3 block(32, 8);
    const dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    convolve<<<grid, block>>>(in, out, rows, cols);
}
