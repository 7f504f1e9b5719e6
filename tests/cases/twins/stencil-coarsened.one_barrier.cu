// verdict: race
// says: A __syncthreads() at the end of the loop's body
/* Overwrites the plane while slower warps still read it. */
#define IN 32
#define OUT (IN - 2)

__global__ void stencil(const float *in, float *out, int nz, int ny, int nx)
{
    __shared__ float tile[IN][IN];
    int tx = threadIdx.x, ty = threadIdx.y, first_z = blockIdx.z * OUT;
    int x = blockIdx.x * OUT + tx - 1, y = blockIdx.y * OUT + ty - 1;
    bool inside = x >= 0 && x < nx && y >= 0 && y < ny;
    bool computes = inside && tx >= 1 && tx <= OUT && ty >= 1 && ty <= OUT;
    float below = inside && first_z > 0 ? in[((first_z - 1) * ny + y) * nx + x] : 0;
    float centre = inside ? in[(first_z * ny + y) * nx + x] : 0;
    for (int z = first_z; z < min(first_z + OUT, nz); z++) {
        float above = inside && z + 1 < nz ? in[((z + 1) * ny + y) * nx + x] : 0;
        tile[ty][tx] = centre;
        __syncthreads();
        if (computes)
            out[(z * ny + y) * nx + x] =
                0.4f * centre + 0.1f * (tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] +
                                        tile[ty + 1][tx] + below + above);
        below = centre;
        centre = above;
    }
}

extern "C" void solve(const float *in, float *out, int nz, int ny, int nx)
{
    dim3 grid((nx + OUT - 1) / OUT, (ny + OUT - 1) / OUT, (nz + OUT - 1) / OUT);
    stencil<<<grid, dim3(IN, IN)>>>(in, out, nz, ny, nx);
}
