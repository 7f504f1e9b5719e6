/* Merges the sorted arrays a, of m ints, and b, of n ints, into the sorted array c, of m + n. Values
 * may repeat. Each thread takes one input, and finds its place in c by a binary search of the other
 * array. This is right, but it makes a whole search in global memory for every element. */

/* How many of the sorted values are below `key`, or with `or_equal`, not above it. */
__device__ int count_before(const int *values, int length, int key, bool or_equal)
{
    int low = 0, high = length;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (values[middle] < key || (or_equal && values[middle] == key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of equal values, those from a go first. So no two threads choose the same place. */
__global__ void merge(const int *a, const int *b, int *c, int m, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < m)
        c[i + count_before(b, n, a[i], false)] = a[i];
    if (i < n)
        c[i + count_before(a, m, b[i], true)] = b[i];
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    const int longer = m > n ? m : n;
    merge<<<(longer + 255) / 256, 256>>>(a, b, c, m, n);
}
