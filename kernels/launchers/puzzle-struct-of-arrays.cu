/* Launches one block, with a thread for each pixel. A pixel is three ints. */

extern "C" void solve(const int *in, int *out, int n)
{
    split<<<1, n>>>((const Pixel *)in, out, n);
}
