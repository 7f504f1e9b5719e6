// verdict: goal_missed
// says: from each lane to the next

__global__ void add_100(const int *in, int *out, int each)
{
    int t = threadIdx.x;
    for (int k = 0; k < each; k++) {
        int i = t * each + each - 1 - k;
        out[i] = in[i] + 100;
    }
}
