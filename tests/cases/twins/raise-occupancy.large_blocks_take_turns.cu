// verdict: goal_missed
// says: not more threads on a row
/* Keeps the large array, and launches few blocks of many threads. An SM still holds four rows. */
__global__ void separate(const float *in, float *out, int rows, int width)
{
    __shared__ float row[3 * 4096];
    for (int y = blockIdx.x; y < rows; y += gridDim.x) {
        const int start = y * 3 * width;
        for (int i = threadIdx.x; i < 3 * width; i += blockDim.x)
            row[i] = in[start + i];
        __syncthreads();
        for (int i = threadIdx.x; i < 3 * width; i += blockDim.x)
            out[start + i] = row[i % width * 3 + i / width];
        __syncthreads();
    }
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<(rows + 1) / 2, 512>>>(in, out, rows, width);
}
