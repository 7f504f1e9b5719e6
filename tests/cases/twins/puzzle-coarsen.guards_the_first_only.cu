// verdict: out_of_bounds
// says: past the end of data

__global__ void negate(int *data, int n)
{
    int t = threadIdx.x;
    if (3 * t < n)
        for (int k = 0; k < 3; k++)
            data[3 * t + k] = -data[3 * t + k];
}
