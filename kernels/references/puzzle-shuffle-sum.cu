/* Adds up each run of 32 elements. One thread does it all. */

__global__ void reference(const int *in, int *out, int warps)
{
    for (int warp = 0; warp < warps; warp++) {
        out[warp] = 0;
        for (int lane = 0; lane < 32; lane++)
            out[warp] += in[32 * warp + lane];
    }
}

extern "C" void solve(const int *in, int *out, int warps)
{
    reference<<<1, 1>>>(in, out, warps);
}
