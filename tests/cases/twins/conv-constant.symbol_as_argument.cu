// verdict: out_of_bounds
// says: or name it in the kernel
/* Passes the constant array to the kernel from the host. */
constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;

__constant__ float weights[SIDE * SIDE];

__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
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
            sum += filter[y * SIDE + x] * in[(row + y) * in_cols + col + x];
    out[row * cols + col] = sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    const dim3 block(32, 8);
    const dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    convolve<<<grid, block>>>(in, weights, out, rows, cols);
}
