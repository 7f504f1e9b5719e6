__global__ void rebase(int *data)
{
    __shared__ int first;
    int t = threadIdx.x;
    if (t == 0) {
        first = data[0];
        __syncthreads();
    }
    data[t] -= first;
}
