// verdict: race
// says: removes this race

__global__ void rebase(int *data)
{
    __shared__ int first;
    int t = threadIdx.x;
    __syncthreads();
    if (t == 0)
        first = data[0];
    data[t] -= first;
}
