__global__ void rank(const int *in, int *out)
{
    int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
    unsigned before = (1u << lane) - 1; // a 1 for each earlier lane
    // Your turn: vote, then count the earlier lanes' votes.
}
