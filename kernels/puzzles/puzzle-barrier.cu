/* One thread writes the shared value, and the whole block waits before reading it. */

__global__ void rebase(int *data)
{
    __shared__ int first;
    int t = threadIdx.x;
    if (t == 0)
        first = data[0];
    __syncthreads(); // nobody reads first before it is written
    data[t] -= first;
}
