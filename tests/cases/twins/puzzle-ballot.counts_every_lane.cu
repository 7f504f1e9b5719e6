// verdict: wrong_result
// says: out[0] is

__global__ void rank(const int *in, int *out)
{
    int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
    unsigned before = (1u << lane) - 1; // a 1 for each earlier lane
    out[i] = __popc(__ballot_sync(0xffffffff, in[i] > 0));
}
