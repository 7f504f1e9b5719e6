// verdict: pass
/* Has a thread for each cell of a 16 x 16 input tile, so that its rows of outputs are short. */
constexpr int IN = 16, OUT = IN - 6;

__constant__ float weights[7][7];

__global__ void convolve(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[IN][IN];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int col = blockIdx.x * OUT + tx, row = blockIdx.y * OUT + ty;
    tile[ty][tx] = row < rows + 6 && col < cols + 6 ? in[row * (cols + 6) + col] : 0.0f;
    __syncthreads();
    if (tx >= OUT || ty >= OUT || row >= rows || col >= cols)
        return;
    float sum = 0.0f;
    for (int y = 0; y < 7; y++)
        for (int x = 0; x < 7; x++)
            sum += weights[y][x] * tile[ty + y][tx + x];
    out[row * cols + col] = sum;
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    const dim3 grid((cols + OUT - 1) / OUT, (rows + OUT - 1) / OUT);
    convolve<<<grid, dim3(IN, IN)>>>(in, out, rows, cols);
}
