// verdict: goal_missed
// says: this lab is about copies
/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    squash<<<(n + 255) / 256, 256>>>(x, y, n);
}
