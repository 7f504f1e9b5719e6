/* out[i] = in[i - 2] + ... + in[i + 2] for every i below n; a neighbour that does not exist
 * counts as 0. The grid is small on purpose, so each thread takes several elements.
 * This compiles, and has four faults. Run it, repair what is reported, and run it again. */

#define RADIUS 2

__global__ void stencil(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x;
    for (int i = 0; i < n; i += stride) {
        float sum = 0.0f;
        for (int d = -RADIUS; d <= RADIUS; d++)
            sum += in[i + d];
    }
}

extern "C" void solve(const float *in, float *out, int n)
{
    stencil<<<4, 64>>>(in, out, n);
}
