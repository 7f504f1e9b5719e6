// verdict: pass
/* A grid-stride loop in 1,024 blocks, however few elements there are. */

constexpr int BLOCK = 256;

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int partial[BLOCK];
    const int tid = threadIdx.x;

    int own = 0;
    for (int i = blockIdx.x * BLOCK + tid; i < n; i += gridDim.x * BLOCK)
        own += in[i];
    partial[tid] = own;
    __syncthreads();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride)
            partial[tid] += partial[tid + stride];
        __syncthreads();
    }
    if (tid == 0)
        atomicAdd(sum, partial[0]);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<1024, BLOCK>>>(in, sum, n);
}
