__global__ void add_ten(const int *in, int *out)
{
    int i = threadIdx.x; // this thread's number: 0, 1, 2, ...
    // Your turn: set out[i].
}
