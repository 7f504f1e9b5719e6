__global__ void spread(int *data, int rounds)
{
    __shared__ int s[32];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int round = 0; round < rounds; round++) {
        __syncthreads(); // the slots are written before they are read
        int left = t > 0 ? s[t - 1] : 0;
        s[t] += left;
    }
    data[t] = s[t];
}
