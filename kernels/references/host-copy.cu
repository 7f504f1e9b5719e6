/* The right answer for host-copy. The arrays are the host's, so a plain loop can make it. */

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = (a[i] - b[i]) * (a[i] - b[i]);
}
