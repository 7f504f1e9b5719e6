// verdict: goal_missed
// says: assign to out[i] once

__global__ void scale_add(const int *a, const int *b, int *out, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        out[i] = 10 * a[i];
        out[i] += b[i];
    }
}
