/* The right answer for the reduction labs, worked out the plain way by a single warp. */

__global__ void add_up(const int *in, int *sum, int n)
{
    int own = 0;
    for (int i = threadIdx.x; i < n; i += 32)
        own += in[i];
    atomicAdd(sum, own);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    add_up<<<1, 32>>>(in, sum, n);
}
