/* A sum over radius 2, by a grid-stride loop.
 * Now:     a thread starts at its own index and steps by the number of threads in the grid, so
 *          each element has exactly one thread.
 * Predict: each output is stored once, and nearly every input is loaded five times.
 * Needs:   any n of at least 1, and any grid. */

#define RADIUS 2

__global__ void stencil(const float *in, float *out, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += stride) {
        float sum = 0.0f;
        for (int d = -RADIUS; d <= RADIUS; d++)
            if (i + d >= 0 && i + d < n)
                sum += in[i + d];
        out[i] = sum;
    }
}

extern "C" void solve(const float *in, float *out, int n)
{
    stencil<<<4, 64>>>(in, out, n);
}
