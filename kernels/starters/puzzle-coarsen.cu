__global__ void negate(int *data, int n)
{
    int t = threadIdx.x;
    data[t] = -data[t];
}
