// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void multiply(const int *a, const int *b, int *out)
{
    for (int i = 0; i < blockDim.x; i++)
        out[i] = a[i] * b[i];
}
