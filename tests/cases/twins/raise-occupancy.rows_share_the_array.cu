// verdict: pass
/* Keeps the large array, and fills it with as many rows as fit, a warp to each. */
__global__ void separate(const float *in, float *out, int rows, int width)
{
    __shared__ float all[3 * 4096];
    float *row = all + threadIdx.y * 3 * width;
    int r = blockIdx.x * blockDim.y + threadIdx.y;
    for (int i = threadIdx.x; r < rows && i < 3 * width; i += 32)
        row[i] = in[r * 3 * width + i];
    __syncthreads();
    for (int x = threadIdx.x; r < rows && x < width; x += 32)
        for (int colour = 0; colour < 3; colour++)
            out[(r * 3 + colour) * width + x] = row[3 * x + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    int together = min(16, 4096 / width);
    separate<<<(rows + together - 1) / together, dim3(32, together)>>>(in, out, rows, width);
}
