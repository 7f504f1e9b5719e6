/* Launches one warp, whose threads take several elements each. */

extern "C" void solve(const int *in, int *out, int each)
{
    add_100<<<1, 32>>>(in, out, each);
}
