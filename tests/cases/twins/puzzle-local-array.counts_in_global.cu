// verdict: goal_missed
// says: only the three totals

__global__ void count(const int *in, int *out, int cols)
{
    int row = threadIdx.x;
    for (int k = 0; k < 3; k++)
        out[row * 3 + k] = 0;
    for (int col = 0; col < cols; col++)
        out[row * 3 + in[row * cols + col]]++;
}
