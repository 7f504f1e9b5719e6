// verdict: race
// says: work them out with a scan
/* Claims places in the order in which threads arrive. */

__global__ void compact(const int *in, int *out, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > 0)
        out[atomicAdd(count, 1)] = in[i];
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    cudaMemset(count, 0, sizeof(int));
    compact<<<(n + 255) / 256, 256>>>(in, out, count, n);
}
