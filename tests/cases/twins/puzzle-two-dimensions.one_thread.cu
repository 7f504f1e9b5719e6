// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void flip(const int *in, int *out, int rows, int cols)
{
    if (threadIdx.x == 0 && threadIdx.y == 0)
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < cols; c++)
                out[r * cols + c] = in[(rows - 1 - r) * cols + c];
}
