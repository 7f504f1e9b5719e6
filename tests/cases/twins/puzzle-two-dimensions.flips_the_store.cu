// verdict: pass

__global__ void flip(const int *in, int *out, int rows, int cols)
{
    int y = threadIdx.y, x = threadIdx.x;
    out[(rows - y - 1) * cols + x] = in[y * cols + x];
}
