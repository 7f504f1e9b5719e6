/* Launches one block of 4 threads, which loop over the arrays. */

extern "C" void solve(const int *a, const int *b, int *out, int n)
{
    scale_add<<<1, 4>>>(a, b, out, n);
}
