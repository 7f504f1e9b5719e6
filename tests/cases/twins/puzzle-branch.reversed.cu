// verdict: goal_missed
// says: both sides of a branch

__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }

__global__ void alternate(const int *in, int *out)
{
    int t = threadIdx.x;
    int i = 63 - t;
    if (i % 2 == 0)
        out[i] = doubled(in[i]);
    else
        out[i] = negated(in[i]);
}
