__global__ void flip(const int *in, int *out, int rows, int cols)
{
    // Your turn: find this thread's row and column,
    // then set that element of out.
}
