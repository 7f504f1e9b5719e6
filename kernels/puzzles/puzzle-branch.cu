/* Warp 0 takes the even indices and warp 1 the odd ones, so the lanes of a warp always agree. */

__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }

__global__ void alternate(const int *in, int *out)
{
    int t = threadIdx.x;
    int i = 2 * (t % 32) + t / 32;
    if (i % 2 == 0)
        out[i] = doubled(in[i]);
    else
        out[i] = negated(in[i]);
}
