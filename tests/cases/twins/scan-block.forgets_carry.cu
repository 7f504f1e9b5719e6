// verdict: wrong_result
// says: Only the first 1024
/* Starts each tile of a row from zero. */

constexpr int BLOCK = 256, ITEMS = 4, TILE = BLOCK * ITEMS;

/* The inclusive scan of one value from each thread. It is also left in `sums`. */
__device__ int block_scan(int value, int *sums)
{
    int tid = threadIdx.x;
    sums[tid] = value;
    __syncthreads();
    for (int stride = 1; stride < BLOCK; stride *= 2) {
        if (tid >= stride)
            value += sums[tid - stride];
        __syncthreads();
        sums[tid] = value;
        __syncthreads();
    }
    return value;
}

__global__ void scan_rows(const int *in, int *out, int cols)
{
    int tid = threadIdx.x, carry = 0;
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    __shared__ int tile[TILE], sums[BLOCK];
    for (int first = 0; first < cols; first += TILE) {
        for (int i = tid; i < TILE; i += BLOCK)
            tile[i] = first + i < cols ? in[first + i] : 0;
        __syncthreads();
        int *run = tile + tid * ITEMS;
        for (int j = 1; j < ITEMS; j++)
            run[j] += run[j - 1];
        int own = run[ITEMS - 1];
        int offset = carry + block_scan(own, sums) - own;
        for (int j = 0; j < ITEMS; j++)
            run[j] += offset;
        __syncthreads();
        for (int i = tid; i < TILE && first + i < cols; i += BLOCK)
            out[first + i] = tile[i];
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, BLOCK>>>(in, out, cols);
}
