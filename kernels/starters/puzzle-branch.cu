__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }

__global__ void alternate(const int *in, int *out)
{
    int t = threadIdx.x;
    int i = t; // the element that this thread takes
    if (i % 2 == 0)
        out[i] = doubled(in[i]);
    else
        out[i] = negated(in[i]);
}
