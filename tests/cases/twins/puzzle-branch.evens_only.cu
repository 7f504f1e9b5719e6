// verdict: out_of_bounds
// says: reads in[64], past the end

__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }

__global__ void alternate(const int *in, int *out)
{
    int t = threadIdx.x;
    int i = 2 * t;
    if (i % 2 == 0)
        out[i] = doubled(in[i]);
    else
        out[i] = negated(in[i]);
}
