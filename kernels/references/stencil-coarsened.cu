/* The seven-point stencil, the plain way: a thread for each point, with 0 outside the volume. */

__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= nz * ny * nx)
        return;
    const int x = i % nx, y = i / nx % ny, z = i / nx / ny;
    double around = 0;
    around += x > 0 ? in[i - 1] : 0;
    around += x + 1 < nx ? in[i + 1] : 0;
    around += y > 0 ? in[i - nx] : 0;
    around += y + 1 < ny ? in[i + nx] : 0;
    around += z > 0 ? in[i - ny * nx] : 0;
    around += z + 1 < nz ? in[i + ny * nx] : 0;
    out[i] = (float)(0.4 * in[i] + 0.1 * around);
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    stencil<<<(nz * ny * nx + 255) / 256, 256>>>(in, out, nz, ny, nx);
}
