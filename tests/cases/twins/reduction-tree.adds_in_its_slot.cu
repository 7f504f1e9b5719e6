// verdict: pass
/* Stores the first element in its slot, and adds the second to it there. */

constexpr int BLOCK = 128;

__global__ void reduce(const int *in, int *sum, int n)
{
    extern __shared__ int partial[];
    unsigned tid = threadIdx.x, i = 2 * blockDim.x * blockIdx.x + tid;
    partial[tid] = i < n ? in[i] : 0;
    if (i + blockDim.x < n)
        partial[tid] += in[i + blockDim.x];
    for (unsigned stride = blockDim.x / 2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (tid < stride)
            partial[tid] += partial[tid + stride];
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + 2 * BLOCK - 1) / (2 * BLOCK), BLOCK, BLOCK * sizeof(int)>>>(in, sum, n);
}
