/* Separates the colours in each row of an image. A row of `in` holds `width` pixels as r g b r g b
 * and so on. The same row of `out` gets all its reds, then its greens, then its blues. A row passes
 * through shared memory, so that both the loads and the stores are coalesced.
 * This is right, but an SM can hold very few of its threads. */

constexpr int MAX_WIDTH = 4096; /* no image is wider, and most are far narrower */
constexpr int BLOCK = 32;

__global__ void separate(const float *in, float *out, int width)
{
    __shared__ float row[3 * MAX_WIDTH];
    const int start = blockIdx.x * 3 * width;

    for (int i = threadIdx.x; i < 3 * width; i += BLOCK)
        row[i] = in[start + i];
    __syncthreads(); /* a thread stores floats that other threads loaded */

    for (int x = threadIdx.x; x < width; x += BLOCK)
        for (int colour = 0; colour < 3; colour++)
            out[start + colour * width + x] = row[3 * x + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<rows, BLOCK>>>(in, out, width);
}
