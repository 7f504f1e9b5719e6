// verdict: out_of_bounds
// says: past the end of tile

__global__ void mirror(const int *in, int *out, int rows)
{
    __shared__ int tile[32][7];
    int t = threadIdx.x;
    for (int row = 0; row < rows; row++)
        tile[t][row] = in[row * 32 + t];
    __syncthreads(); // no slot is read before it is written
    for (int row = 0; row < rows; row++)
        out[row * 32 + t] = tile[31 - t][row];
}
