/* out = the transpose of in. `in` has `rows` rows of `cols` floats, and `out` has `cols` rows of
 * `rows`; both are row-major. This is right, but only one of its two accesses is coalesced. */

__global__ void transpose(const float *in, float *out, int rows, int cols)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + row] = in[row * cols + col];
}

extern "C" void solve(const float *in, float *out, int rows, int cols)
{
    const dim3 block(32, 8);
    const dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    transpose<<<grid, block>>>(in, out, rows, cols);
}
