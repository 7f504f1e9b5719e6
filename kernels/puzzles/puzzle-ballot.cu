/* A ballot gives each lane one bit about every other, and it counts those of the lanes before
 * it. */

__global__ void rank(const int *in, int *out)
{
    int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
    unsigned before = (1u << lane) - 1; // a 1 for each earlier lane
    unsigned votes = __ballot_sync(0xffffffff, in[i] > 0);
    out[i] = __popc(votes & before);
}
