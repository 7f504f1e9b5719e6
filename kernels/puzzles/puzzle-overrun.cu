/* There is one gap fewer than there are elements, so the guard tests the larger index. */

__global__ void gaps(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 1 < n)
        out[i] = in[i + 1] - in[i];
}
