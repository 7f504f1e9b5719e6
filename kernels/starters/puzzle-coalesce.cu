__global__ void add_100(const int *in, int *out, int each)
{
    int t = threadIdx.x;
    for (int k = 0; k < each; k++) {
        int i = t * each + k;
        out[i] = in[i] + 100;
    }
}
