// verdict: goal_missed
// says: one at a time

__global__ void rank(const int *in, int *out)
{
    int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
    unsigned before = (1u << lane) - 1; // a 1 for each earlier lane
    int count = 0;
    for (int k = i - lane; k < i; k++)
        count += in[k] > 0;
    out[i] = count;
}
