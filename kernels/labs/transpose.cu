/* A transpose that turns each tile in shared memory.
 * Before:  a warp read along a row and wrote down a column, one sector for each lane.
 * Now:     a block reads a tile by rows and writes its mirror image by rows. The walk down a column
 *          is in shared memory, where one float of padding puts each lane on its own bank.
 * Predict: 4 sectors per request both ways; no bank conflicts, or 32 ways with PAD = 0.
 * Needs:   row-major floats; any rows and cols. */

#define TILE 32
#define BLOCK_ROWS 8
#ifndef PAD
#define PAD 1
#endif

__global__ void transpose(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[TILE][TILE + PAD];
    const int tx = threadIdx.x;
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (top + y < rows && left + tx < cols)
            tile[y][tx] = in[(top + y) * cols + left + tx];
    __syncthreads(); /* a thread writes out what others read in */

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (left + y < cols && top + tx < rows)
            out[(left + y) * rows + top + tx] = tile[tx][y];
}

extern "C" void solve(const float *in, float *out, int rows, int cols)
{
    const dim3 block(TILE, BLOCK_ROWS);
    const dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<grid, block>>>(in, out, rows, cols);
}
