/* Counts the positive elements before each element, starting again after every 32. One thread
 * does it all. */

__global__ void reference(const int *in, int *out, int warps)
{
    int count = 0;
    for (int i = 0; i < 32 * warps; i++) {
        if (i % 32 == 0)
            count = 0;
        out[i] = count;
        count += in[i] > 0;
    }
}

extern "C" void solve(const int *in, int *out, int warps)
{
    reference<<<1, 1>>>(in, out, warps);
}
