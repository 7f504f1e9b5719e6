/* Launches a block of 256 threads for every 65,536 elements, and never more than 128 blocks. On an
 * H100 that is at most one block for an SM, which fills 8 of its 64 places for warps. */

extern "C" void solve(float a, const float *x, float *y, int n)
{
    const int blocks = (n + 65535) / 65536;
    scale_and_add<<<blocks < 128 ? blocks : 128, 256>>>(a, x, y, n);
}
