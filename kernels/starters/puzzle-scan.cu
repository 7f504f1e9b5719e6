__global__ void scan(int *data, int n)
{
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads(); // the slots are written before they are read
        // Your turn: one step of the scan.
    }
    data[t] = s[t];
}
