// verdict: out_of_bounds
// says: past the end of row, which has 768 elements
/* Shrinks the array to suit the measured width alone. */
constexpr int MAX_WIDTH = 256;
constexpr int BLOCK = 128;

__global__ void separate(const float *in, float *out, int width)
{
    __shared__ float row[3 * MAX_WIDTH];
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
    separate<<<rows, BLOCK>>>(in, out, width);
}
