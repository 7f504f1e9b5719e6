// verdict: pass

__global__ void negate(int *data, int n)
{
    int t = threadIdx.x;
    for (int i = 3 * t; i < 3 * t + 3 && i < n; i++)
        data[i] *= -1;
}
