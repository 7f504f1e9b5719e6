// verdict: wrong_result
// says: was never written

__global__ void add_100(const int *in, int *out, int each)
{
    int t = threadIdx.x;
    for (int k = 0; k < each; k++) {
        int i = k * each + t;
        out[i] = in[i] + 100;
    }
}
