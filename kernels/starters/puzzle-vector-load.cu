__global__ void fours(const int *in, int *out)
{
    int row = threadIdx.x;
    const int *p = in + 4 * row;
    out[row] = p[0] + p[1] + p[2] + p[3];
}
