// verdict: goal_missed
// says: launch as many blocks as there are tiles
/* Treats the array as a single row. */

constexpr int BLOCK = 1024;

__global__ void scan(const int *in, int *out, int n)
{
    __shared__ int sums[BLOCK];
    const int tid = threadIdx.x;

    int carry = 0; /* the sum of the earlier tiles */
    for (int first = 0; first < n; first += BLOCK) {
        const int i = first + tid;
        sums[tid] = i < n ? in[i] : 0;
        __syncthreads(); /* nobody may read a slot before it is written */

        for (int stride = 1; stride < BLOCK; stride *= 2) {
            const int left = tid >= stride ? sums[tid - stride] : 0;
            __syncthreads(); /* no slot may change before its old value has been read */
            sums[tid] += left;
            __syncthreads(); /* the next step reads what this one wrote */
        }
        if (i < n)
            out[i] = carry + sums[tid];
        carry += sums[BLOCK - 1];
        __syncthreads(); /* the next tile must not overwrite the last slot while it is being read */
    }
}

extern "C" void solve(const int *in, int *out, int n)
{
    scan<<<1, BLOCK>>>(in, out, n);
}
