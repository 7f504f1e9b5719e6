/* Each step doubles the number of elements that a slot has added up. */

__global__ void scan(int *data, int n)
{
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads(); // the slots are written before they are read
        int left = t >= d ? s[t - d] : 0;
        __syncthreads(); // the old values are read before they are replaced
        s[t] += left;
    }
    data[t] = s[t];
}
