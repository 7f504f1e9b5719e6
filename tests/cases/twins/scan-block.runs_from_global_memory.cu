// verdict: goal_missed
// says: Each thread reads or writes a run of its own
/* Each thread loads and stores its run directly. */

constexpr int BLOCK = 256, ITEMS = 8;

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
    __shared__ int sums[BLOCK];
    for (int first = 0; first < cols; first += BLOCK * ITEMS) {
        int start = first + tid * ITEMS, run[ITEMS], own = 0;
        for (int j = 0; j < ITEMS; j++)
            run[j] = own += start + j < cols ? in[start + j] : 0;
        int offset = carry + block_scan(own, sums) - own;
        for (int j = 0; j < ITEMS; j++)
            if (start + j < cols)
                out[start + j] = offset + run[j];
        carry += sums[BLOCK - 1];
        __syncthreads();
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, BLOCK>>>(in, out, cols);
}
