/* Copies the positive elements of `in` to the front of `out`, in their order, and stores how many
 * there are in *count. All are device pointers, n is at least 1, and `out` has room for n elements.
 * `out` and *count arrive unwritten.
 * This is right, but the flags and every step of their scan go through global memory. */

constexpr int BLOCK = 256;

__global__ void flag(const int *in, int *flags, int n)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        flags[i] = in[i] > 0;
}

/* One step of a Kogge-Stone scan. */
__global__ void add_left(const int *from, int *to, int n, int stride)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        to[i] = from[i] + (i >= stride ? from[i - stride] : 0);
}

/* kept[i] is how many elements are kept up to and including element i. */
__global__ void scatter(const int *in, const int *kept, int *out, int *count, int n)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n && in[i] > 0)
        out[kept[i] - 1] = in[i];
    if (i == n - 1)
        *count = kept[i];
}

extern "C" void solve(const int *in, int *out, int *count, int n)
{
    const int blocks = (n + BLOCK - 1) / BLOCK;
    int *kept, *spare;
    cudaMalloc(&kept, n * sizeof(int));
    cudaMalloc(&spare, n * sizeof(int));

    flag<<<blocks, BLOCK>>>(in, kept, n);
    for (int stride = 1; stride < n; stride *= 2) {
        add_left<<<blocks, BLOCK>>>(kept, spare, n, stride);
        int *const written = spare;
        spare = kept;
        kept = written;
    }
    scatter<<<blocks, BLOCK>>>(in, kept, out, count, n);

    cudaFree(kept);
    cudaFree(spare);
}
