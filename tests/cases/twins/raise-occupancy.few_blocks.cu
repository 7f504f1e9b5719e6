// verdict: goal_missed
// says: the grid must supply them
/* Could fill an SM, but launches only one block for each. */
constexpr int BLOCK = 256;

__global__ void separate(const float *in, float *out, int rows, int width)
{
    extern __shared__ float row[];
    for (int r = blockIdx.x; r < rows; r += gridDim.x) {
        const int start = r * 3 * width;
        for (int i = threadIdx.x; i < 3 * width; i += BLOCK)
            row[i] = in[start + i];
        __syncthreads();
        for (int x = threadIdx.x; x < width; x += BLOCK)
            for (int colour = 0; colour < 3; colour++)
                out[start + colour * width + x] = row[3 * x + colour];
        __syncthreads();
    }
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<132, BLOCK, 3 * width * sizeof(float)>>>(in, out, rows, width);
}
