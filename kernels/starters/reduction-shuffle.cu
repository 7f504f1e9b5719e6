/* *sum = in[0] + ... + in[n - 1].
 * Both are device pointers, aligned to 16 bytes. n is at least 1, and *sum arrives unwritten.
 * This is right, and each thread adds up many elements. But its loads are narrow and scattered,
 * and every thread makes an atomic. */

constexpr int BLOCK = 256;
constexpr int ITEMS = 16; /* the elements of one thread */
constexpr int TILE = BLOCK * ITEMS;

__global__ void reduce(const int *in, int *sum, int n)
{
    const int first = blockIdx.x * TILE + threadIdx.x * ITEMS;
    int own = 0;
    for (int j = 0; j < ITEMS; j++)
        if (first + j < n)
            own += in[first + j];

    /* Your turn: combine the sums of a warp with shuffles, and then those of the block's warps. */
    atomicAdd(sum, own);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + TILE - 1) / TILE, BLOCK>>>(in, sum, n);
}
