// verdict: goal_missed
// says: Let neighbouring lanes read neighbouring elements
/* Each thread loads four elements of its own, one at a time. */
#include <cub/cub.cuh>

/* One block turns the counts into offsets, 256 at a time. */
__global__ void scan_counts(int *counts, int length, int *total)
{
    __shared__ int sums[256];
    int t = threadIdx.x, carry = 0;
    for (int first = 0; first < length; first += 256) {
        int own = first + t < length ? counts[first + t] : 0;
        sums[t] = own;
        __syncthreads();
        for (int d = 1; d < 256; d *= 2) {
            int left = t >= d ? sums[t - d] : 0;
            __syncthreads();
            sums[t] += left;
            __syncthreads();
        }
        if (first + t < length)
            counts[first + t] = carry + sums[t] - own;
        carry += sums[255];
        __syncthreads();
    }
    if (t == 0)
        *total = carry;
}

template <bool WRITE> __global__ void tile(const int *in, int *counts, int *out, int n)
{
    using Scan = cub::BlockScan<int, 256>;
    __shared__ typename Scan::TempStorage tmp;
    int i = (blockIdx.x * 256 + threadIdx.x) * 4, v[4], k = 0, at, all;
    for (int j = 0; j < 4; j++)
        v[j] = i + j < n ? in[i + j] : 0;
    for (int j = 0; j < 4; j++)
        k += v[j] > 0;
    Scan(tmp).ExclusiveSum(k, at, all);
    if (!WRITE) {
        if (threadIdx.x == 0)
            counts[blockIdx.x] = all;
        return;
    }
    at += counts[blockIdx.x];
    for (int j = 0; j < 4; j++)
        if (v[j] > 0)
            out[at++] = v[j];
}
extern "C" void solve(const int *in, int *out, int *count, int n)
{
    int tiles = (n + 1023) / 1024, *c;
    cudaMalloc(&c, tiles * 4);
    tile<false><<<tiles, 256>>>(in, c, out, n);
    scan_counts<<<1, 256>>>(c, tiles, count);
    tile<true><<<tiles, 256>>>(in, c, out, n);
    cudaFree(c);
}
