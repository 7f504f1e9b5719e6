// verdict: wrong_result
// says: has the weight 0.5
// says: and should have 0.4
/* Overwrites the centre before it has become the value below. */
constexpr float OWN = 0.4f, NEIGHBOUR = 0.1f;
constexpr int DEPTH = 16;
constexpr int BLOCK_X = 32;
constexpr int BLOCK_Y = 8;

__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    const int x = blockIdx.x * BLOCK_X + threadIdx.x;
    const int y = blockIdx.y * BLOCK_Y + threadIdx.y;
    if (x >= nx || y >= ny)
        return;

    const int first_z = blockIdx.z * DEPTH, end_z = min(first_z + DEPTH, nz);
    const int plane = ny * nx;
    int i = first_z * plane + y * nx + x;
    float below = first_z > 0 ? in[i - plane] : 0.0f;
    float centre = in[i];

    for (int z = first_z; z < end_z; z++, i += plane) {
        const float above = z + 1 < nz ? in[i + plane] : 0.0f;
        const float west = x > 0 ? in[i - 1] : 0.0f;
        const float east = x + 1 < nx ? in[i + 1] : 0.0f;
        const float north = y > 0 ? in[i - nx] : 0.0f;
        const float south = y + 1 < ny ? in[i + nx] : 0.0f;
        out[i] = OWN * centre + NEIGHBOUR * (west + east + north + south + below + above);
        centre = above;
        below = centre;
    }
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    const dim3 block(BLOCK_X, BLOCK_Y);
    const dim3 grid((nx + BLOCK_X - 1) / BLOCK_X, (ny + BLOCK_Y - 1) / BLOCK_Y,
                    (nz + DEPTH - 1) / DEPTH);
    stencil<<<grid, block>>>(in, out, nz, ny, nx);
}
