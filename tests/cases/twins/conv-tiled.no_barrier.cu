// verdict: race
// says: A __syncthreads() before line 23
/* Reads the tile before it is full. */
#define R 3
#define W 16
#define STRIP 4
#define H (16 * STRIP)

__constant__ float weights[7][7];

__global__ void convolve(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[H + 2 * R][W + 2 * R];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * H, left = blockIdx.x * W;
    for (int y = ty; y < H + 2 * R; y += blockDim.y)
        for (int x = tx; x < W + 2 * R; x += blockDim.x) {
            int row = top - R + y, col = left - R + x;
            tile[y][x] = row >= 0 && row < rows && col >= 0 && col < cols ? in[row * cols + col] : 0;
        }

    float sums[STRIP] = {};
#pragma unroll
    for (int k = 0; k < STRIP; k++)
#pragma unroll
        for (int y = 0; y < 7; y++)
#pragma unroll
            for (int x = 0; x < 7; x++)
                sums[k] += weights[y][x] * tile[ty * STRIP + k + y][tx + x];
    for (int k = 0; k < STRIP; k++)
        if (top + ty * STRIP + k < rows && left + tx < cols)
            out[(top + ty * STRIP + k) * cols + left + tx] = sums[k];
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    convolve<<<dim3((cols + W - 1) / W, (rows + H - 1) / H), dim3(W, 16)>>>(in, out, rows, cols);
}
