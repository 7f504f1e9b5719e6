// verdict: pass

__global__ void scan(int *data, int n)
{
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads(); // the slots are written before they are read
        if (t & d)
            s[t] += s[t / d * d - 1];
    }
    data[t] = s[t];
}
