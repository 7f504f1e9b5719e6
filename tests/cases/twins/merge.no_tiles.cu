// verdict: goal_missed
// says: Each lane searches and merges in its own part
/* Each thread merges straight from global memory. */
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
        c[k] = i < m && (j == n || a[i] <= b[j]) ? a[i++] : b[j++];
}

__global__ void merge(const int *a, const int *b, int *c, int m, int n)
{
    int from = (blockIdx.x * BLOCK + threadIdx.x) * ITEMS;
    merge_range(a, m, b, n, c, from, min(from + ITEMS, m + n));
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    merge<<<(m + n + TILE - 1) / TILE, BLOCK>>>(a, b, c, m, n);
}
