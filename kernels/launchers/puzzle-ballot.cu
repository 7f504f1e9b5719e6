/* Launches blocks of one warp, with a thread for each element. */

extern "C" void solve(const int *in, int *out, int warps)
{
    rank<<<warps, 32>>>(in, out);
}
