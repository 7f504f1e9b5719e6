// verdict: pass

__global__ void mirror(const int *in, int *out, int rows)
{
    __shared__ int tile[8][32];
    int t = threadIdx.x;
    for (int row = 0; row < rows; row++)
        tile[row][t] = in[row * 32 + t];
    __syncthreads(); // no slot is read before it is written
    for (int row = 0; row < rows; row++)
        out[row * 32 + t] = tile[row][31 - t];
}
