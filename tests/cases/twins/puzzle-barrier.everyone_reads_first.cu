// verdict: pass

__global__ void rebase(int *data)
{
    int t = threadIdx.x;
    int first = data[0];
    __syncthreads();
    data[t] -= first;
}
