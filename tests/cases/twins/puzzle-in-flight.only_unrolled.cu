// verdict: goal_missed
// says: only then store

__global__ void twice(const int *in, int *out, int cols)
{
    int col = threadIdx.x;
    out[col] = 2 * in[col];
    out[cols + col] = 2 * in[cols + col];
    out[2 * cols + col] = 2 * in[2 * cols + col];
}
