// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void table(const int *a, const int *b, int *out, int cols)
{
    int row = threadIdx.y, col = threadIdx.x;
    if (row == 0 && col == 0)
        for (int i = 0; i < blockDim.y * cols; i++)
            out[i] = a[i / cols] * b[i % cols];
}
