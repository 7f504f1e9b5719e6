__global__ void flip(const int *in, int *out, int n)
{
    // Your turn.
}
