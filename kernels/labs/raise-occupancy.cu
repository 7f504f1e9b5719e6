/* A block asks only for the shared memory that its row needs, and has more than one warp.
 * Before:  every block took 48 KiB, enough for the widest image, so an SM held 4 blocks of 1 warp.
 * Now:     the launch sizes the array, which lifts the limit set by shared memory. Blocks of 2 warps
 *          then let the 32 blocks that an SM can hold fill all 64 of its places for warps.
 * Predict: 100% occupancy on an H100 at a width of 256, up from 6.25%; 50% with BLOCK = 32.
 * Needs:   a width of at most 4096, whose row fills the 48 KiB that a block may have by default.
 * Next:    rows of over 512 pixels lower the occupancy again, unless they are cut into pieces. */

constexpr int BLOCK = 64;

__global__ void separate(const float *in, float *out, int width)
{
    extern __shared__ float row[];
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
    separate<<<rows, BLOCK, 3 * width * sizeof(float)>>>(in, out, width);
}
