__global__ void table(const int *a, const int *b, int *out, int cols)
{
    int row = threadIdx.y, col = threadIdx.x;
    // Your turn: set this thread's element of out.
}
