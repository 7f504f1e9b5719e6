// verdict: out_of_bounds
// says: The third launch parameter counts bytes
/* Gives the dynamic size in floats. */
constexpr int BLOCK = 64;

__global__ void separate(const float *in, float *out, int width)
{
    extern __shared__ float row[];
    const int start = blockIdx.x * 3 * width;

    for (int i = threadIdx.x; i < 3 * width; i += BLOCK)
        row[i] = in[start + i];
    __syncthreads();

    for (int x = threadIdx.x; x < width; x += BLOCK)
        for (int colour = 0; colour < 3; colour++)
            out[start + colour * width + x] = row[3 * x + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<rows, BLOCK, 3 * width>>>(in, out, width);
}
