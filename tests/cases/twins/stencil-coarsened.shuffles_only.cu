// verdict: goal_missed
// says: The costly loads are those below and above
/* Takes two neighbours from other lanes, and still has a thread for each point. */
__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    const auto at = [=](int z, int y, int x) {
        const bool is_inside = z >= 0 && z < nz && y >= 0 && y < ny && x >= 0 && x < nx;
        return is_inside ? in[(z * ny + y) * nx + x] : 0.0f;
    };
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
    const float centre = at(z, y, x);
    float west = __shfl_up_sync(~0u, centre, 1), east = __shfl_down_sync(~0u, centre, 1);
    if (threadIdx.x == 0)
        west = at(z, y, x - 1);
    if (threadIdx.x == 31)
        east = at(z, y, x + 1);
    if (x < nx && y < ny)
        out[(z * ny + y) * nx + x] =
            0.4f * centre + 0.1f * (west + east + at(z, y - 1, x) + at(z, y + 1, x) +
                                    at(z - 1, y, x) + at(z + 1, y, x));
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    stencil<<<dim3((nx + 31) / 32, (ny + 7) / 8, nz), dim3(32, 8)>>>(in, out, nz, ny, nx);
}
