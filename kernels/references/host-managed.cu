/* The right answer for host-managed. The host can reach managed memory, so plain loops make it. */

extern "C" void solve(const float *x, float *y, float *mean, int n)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += x[i];
    *mean = total / n;
    for (int i = 0; i < n; i++)
        y[i] = x[i] - total / n;
}
