// verdict: pass
/* Has blocks of 32 x 32 threads, and so a tile of 256 rows. */
constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;
constexpr int STRIP = 8; /* outputs per thread */
constexpr int BLOCK_COLS = 32;
constexpr int BLOCK_ROWS = 32;
constexpr int THREADS = BLOCK_COLS * BLOCK_ROWS;
constexpr int OUT_ROWS = BLOCK_ROWS * STRIP;
constexpr int IN_ROWS = OUT_ROWS + 2 * RADIUS, IN_COLS = BLOCK_COLS + 2 * RADIUS;

__constant__ float weights[SIDE][SIDE];

__global__ void convolve(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[IN_ROWS][IN_COLS];
    const int top = blockIdx.y * OUT_ROWS, left = blockIdx.x * BLOCK_COLS;

    /* The tile has more cells than the block has threads, so number the cells and take turns. */
#pragma unroll
    for (int first = 0; first < IN_ROWS * IN_COLS; first += THREADS) {
        const unsigned cell = first + threadIdx.y * BLOCK_COLS + threadIdx.x;
        const int y = cell / IN_COLS, x = cell % IN_COLS;
        const int row = top - RADIUS + y, col = left - RADIUS + x;
        const bool is_inside = y < IN_ROWS && row >= 0 && row < rows && col >= 0 && col < cols;
        const float pixel = is_inside ? in[row * cols + col] : 0.0f;
        if (y < IN_ROWS)
            tile[y][x] = pixel;
    }
    __syncthreads(); /* a thread reads cells that other threads filled */

    /* With these loops unrolled, the compiler sees that the strip's outputs share cells. It reads
     * each cell once, and keeps it in a register. */
    const int strip_top = threadIdx.y * STRIP;
    float sums[STRIP] = {};
#pragma unroll
    for (int k = 0; k < STRIP; k++)
#pragma unroll
        for (int y = 0; y < SIDE; y++)
#pragma unroll
            for (int x = 0; x < SIDE; x++)
                sums[k] += weights[y][x] * tile[strip_top + k + y][threadIdx.x + x];

    const int col = left + threadIdx.x;
#pragma unroll
    for (int k = 0; k < STRIP; k++) {
        const int row = top + strip_top + k;
        if (row < rows && col < cols)
            out[row * cols + col] = sums[k];
    }
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);

    const dim3 block(BLOCK_COLS, BLOCK_ROWS);
    const dim3 grid((cols + BLOCK_COLS - 1) / BLOCK_COLS, (rows + OUT_ROWS - 1) / OUT_ROWS);
    convolve<<<grid, block>>>(in, out, rows, cols);
}
