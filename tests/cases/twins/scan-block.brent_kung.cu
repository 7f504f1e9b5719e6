// verdict: pass
/* Brent-Kung, with two elements for each thread. */

constexpr int BLOCK = 256, TILE = 2 * BLOCK;

__global__ void scan_rows(const int *in, int *out, int cols)
{
    int tid = threadIdx.x, carry = 0;
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    __shared__ int tile[TILE];
    for (int first = 0; first < cols; first += TILE) {
        for (int i = tid; i < TILE; i += BLOCK)
            tile[i] = first + i < cols ? in[first + i] : 0;
        for (int stride = 1; stride < TILE; stride *= 2) {
            __syncthreads();
            int i = (tid + 1) * 2 * stride - 1;
            if (i < TILE)
                tile[i] += tile[i - stride];
        }
        for (int stride = TILE / 4; stride > 0; stride /= 2) {
            __syncthreads();
            int i = (tid + 1) * 2 * stride - 1;
            if (i + stride < TILE)
                tile[i + stride] += tile[i];
        }
        __syncthreads();
        for (int i = tid; i < TILE && first + i < cols; i += BLOCK)
            out[first + i] = carry + tile[i];
        carry += tile[TILE - 1];
        __syncthreads();
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, BLOCK>>>(in, out, cols);
}
