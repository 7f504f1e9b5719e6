// verdict: out_of_bounds
// says: threadIdx.x and threadIdx.y exchanged

__global__ void flip(const int *in, int *out, int rows, int cols)
{
    int row = threadIdx.x, col = threadIdx.y;
    out[row * cols + col] = in[(rows - 1 - row) * cols + col];
}
