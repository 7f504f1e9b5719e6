// verdict: pass
/* A fixed number of warps each walk a long stretch, first to count and then to copy. */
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

template <bool WRITE> __global__ void walk(const int *in, int *counts, int *out, int n, int chunk)
{
    int w = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    int next = WRITE ? counts[w] : 0;
    for (int f = w * chunk; f < min(n, (w + 1) * chunk); f += 32) {
        int v = f + lane < n ? in[f + lane] : 0;
        unsigned k = __ballot_sync(~0u, v > 0);
        if (WRITE && v > 0)
            out[next + __popc(k & ((1u << lane) - 1))] = v;
        next += __popc(k);
    }
    if (!WRITE && lane == 0)
        counts[w] = next;
}
extern "C" void solve(const int *in, int *out, int *count, int n)
{
    int warps = 480, chunk = ((n + warps - 1) / warps + 31) / 32 * 32, *c;
    cudaMalloc(&c, warps * 4);
    walk<false><<<120, 128>>>(in, c, out, n, chunk);
    scan_counts<<<1, 256>>>(c, warps, count);
    walk<true><<<120, 128>>>(in, c, out, n, chunk);
    cudaFree(c);
}
