// verdict: wrong_result
// says: several of them compute the same index into c
/* Places each element by a search that gives equal values of a and b the same place. */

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

__global__ void merge(const int *a, const int *b, int *c, int m, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < m)
        c[i + count_before(b, n, a[i], false)] = a[i];
    if (i < n)
        c[i + count_before(a, m, b[i], false)] = b[i];
}

extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    const int longer = m > n ? m : n;
    merge<<<(longer + 255) / 256, 256>>>(a, b, c, m, n);
}
