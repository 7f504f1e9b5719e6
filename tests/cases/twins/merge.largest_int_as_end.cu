// verdict: wrong_result
// says: (extreme values)
/* Takes the largest int for the end of an array, although the data may hold it too. */
#define BLOCK 128
#define ITEMS 8
#define TILE (BLOCK * ITEMS)

__device__ int co_rank(int k, const int *a, int m, const int *b, int n)
{
    int low = max(0, k - n), high = min(k, m);
    while (low < high) {
        int i = (low + high) / 2;
        if (a[i] <= b[k - i - 1])
            low = i + 1;
        else
            high = i;
    }
    return low;
}

__device__ void merge_range(const int *a, int m, const int *b, int n, int *c, int from, int to)
{
    if (from >= to)
        return;
    int i = co_rank(from, a, m, b, n), j = from - i;
    for (int k = from; k < to; k++)
        c[k] = (i < m ? a[i] : 2147483647) <= (j < n ? b[j] : 2147483647) ? a[i++] : b[j++];
}

__global__ void merge(const int *a, const int *b, int *c, int m, int n)
{
    __shared__ int ends[2], inputs[TILE], outputs[TILE];
    int t = threadIdx.x, first = blockIdx.x * TILE, count = min(TILE, m + n - first);
    if (t < 2)
        ends[t] = co_rank(first + t * count, a, m, b, n);
    __syncthreads();
    int i0 = ends[0], from_a = ends[1] - i0;
    for (int k = t; k < count; k += BLOCK)
        inputs[k] = k < from_a ? a[i0 + k] : b[first - i0 + k - from_a];
    __syncthreads();
    merge_range(inputs, from_a, inputs + from_a, count - from_a, outputs, t * ITEMS,
                min((t + 1) * ITEMS, count));
    __syncthreads();
    for (int k = t; k < count; k += BLOCK)
        c[first + k] = outputs[k];
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    merge<<<(m + n + TILE - 1) / TILE, BLOCK>>>(a, b, c, m, n);
}
