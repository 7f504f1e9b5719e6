/* One step of heat flow in a volume of nz planes, each of ny rows of nx floats. A point's new value
 * is a weighted sum of itself and its six neighbours; a neighbour outside the volume counts as 0.
 * This is right, but it loads each point seven times. */

constexpr float OWN = 0.4f, NEIGHBOUR = 0.1f;

__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (x >= nx || y >= ny)
        return;

    const int plane = ny * nx;
    const int i = z * plane + y * nx + x;
    const float west = x > 0 ? in[i - 1] : 0.0f;
    const float east = x + 1 < nx ? in[i + 1] : 0.0f;
    const float north = y > 0 ? in[i - nx] : 0.0f;
    const float south = y + 1 < ny ? in[i + nx] : 0.0f;
    const float below = z > 0 ? in[i - plane] : 0.0f;
    const float above = z + 1 < nz ? in[i + plane] : 0.0f;
    out[i] = OWN * in[i] + NEIGHBOUR * (west + east + north + south + below + above);
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    const dim3 block(32, 8);
    const dim3 grid((nx + block.x - 1) / block.x, (ny + block.y - 1) / block.y, nz);
    stencil<<<grid, block>>>(in, out, nz, ny, nx);
}
