// verdict: goal_missed
// says: keep at most the current plane in shared memory
/* Has a cube in shared memory, and no coarsening. */
__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    __shared__ float cube[8][8][8];
    int i = threadIdx.z, j = threadIdx.y, k = threadIdx.x;
    int z = blockIdx.z * 6 + i - 1, y = blockIdx.y * 6 + j - 1, x = blockIdx.x * 6 + k - 1;
    bool inside = z >= 0 && z < nz && y >= 0 && y < ny && x >= 0 && x < nx;
    cube[i][j][k] = inside ? in[(z * ny + y) * nx + x] : 0;
    __syncthreads();
    if (inside && i >= 1 && i <= 6 && j >= 1 && j <= 6 && k >= 1 && k <= 6)
        out[(z * ny + y) * nx + x] =
            0.4f * cube[i][j][k] +
            0.1f * (cube[i][j][k - 1] + cube[i][j][k + 1] + cube[i][j - 1][k] + cube[i][j + 1][k] +
                    cube[i - 1][j][k] + cube[i + 1][j][k]);
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    stencil<<<dim3((nx + 5) / 6, (ny + 5) / 6, (nz + 5) / 6), dim3(8, 8, 8)>>>(in, out, nz, ny, nx);
}
