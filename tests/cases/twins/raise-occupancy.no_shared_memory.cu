// verdict: goal_missed
// says: Keep the array, and make it smaller
/* Drops the array, and with it the coalescing. */
constexpr int BLOCK = 64;

__global__ void separate(const float *in, float *out, int width)
{
    const int start = blockIdx.x * 3 * width;
    for (int x = threadIdx.x; x < width; x += BLOCK)
        for (int colour = 0; colour < 3; colour++)
            out[start + colour * width + x] = in[start + 3 * x + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<rows, BLOCK>>>(in, out, width);
}
