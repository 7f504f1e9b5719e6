/* At each iteration the warp takes 32 neighbouring elements, which fill four sectors. */

__global__ void add_100(const int *in, int *out, int each)
{
    int t = threadIdx.x;
    for (int k = 0; k < each; k++) {
        int i = 32 * k + t;
        out[i] = in[i] + 100;
    }
}
