/* out[i] = in[0] + ... + in[i].
 * Both are device pointers, aligned to 16 bytes. n is at least 1, and `out` arrives unwritten.
 * This is right: it is Kogge-Stone over the whole array, with a launch for each step. But every
 * step reads and writes all of the array in global memory. */

constexpr int BLOCK = 256;

__global__ void add_left(const int *from, int *to, int n, int stride)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        to[i] = from[i] + (i >= stride ? from[i - stride] : 0);
}

extern "C" void solve(const int *in, int *out, int n)
{
    int steps = 1;
    while ((n - 1) >> steps > 0)
        steps++;

    int *scratch;
    cudaMalloc(&scratch, n * sizeof(int));
    const int *from = in;
    for (int step = 0; step < steps; step++) {
        /* The two arrays take turns, in such a way that the last step writes `out`. */
        int *to = (steps - step) % 2 == 1 ? out : scratch;
        add_left<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(from, to, n, 1 << step);
        from = to;
    }
    cudaFree(scratch);
}
