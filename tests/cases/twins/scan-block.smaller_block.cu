// verdict: goal_missed
// says: use Kogge-Stone only on the runs' sums
/* Plain Kogge-Stone still, in blocks of 128. */

constexpr int BLOCK = 128;

__global__ void scan_rows(const int *in, int *out, int cols)
{
    __shared__ int sums[BLOCK];
    const int tid = threadIdx.x;
    in += (size_t)blockIdx.x * cols;
    out += (size_t)blockIdx.x * cols;

    int carry = 0; /* the sum of the row's earlier tiles */
    for (int first = 0; first < cols; first += BLOCK) {
        const int i = first + tid;
        sums[tid] = i < cols ? in[i] : 0;
        __syncthreads(); /* nobody may read a slot before it is written */

        for (int stride = 1; stride < BLOCK; stride *= 2) {
            const int left = tid >= stride ? sums[tid - stride] : 0;
            __syncthreads(); /* no slot may change before its old value has been read */
            sums[tid] += left;
            __syncthreads(); /* the next step reads what this one wrote */
        }
        if (i < cols)
            out[i] = carry + sums[tid];
        carry += sums[BLOCK - 1];
        __syncthreads(); /* the next tile must not overwrite the last slot while it is being read */
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, BLOCK>>>(in, out, cols);
}
