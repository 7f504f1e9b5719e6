// verdict: goal_missed
// says: One thread adds up the slots
/* Has a loop in place of a tree. */

constexpr int BLOCK = 256;
constexpr int TILE = 2 * BLOCK;

__global__ void reduce(const int *in, int *sum, int n)
{
    __shared__ int partial[BLOCK];
    const int tid = threadIdx.x;
    const int i = blockIdx.x * TILE + tid;

    const int lower = i < n ? in[i] : 0;
    const int upper = i + BLOCK < n ? in[i + BLOCK] : 0;
    partial[tid] = lower + upper;
    __syncthreads();

    if (tid == 0) {
        int total = 0;
        for (int slot = 0; slot < BLOCK; slot++)
            total += partial[slot];
        atomicAdd(sum, total);
    }
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + TILE - 1) / TILE, BLOCK>>>(in, sum, n);
}
