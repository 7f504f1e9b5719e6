__global__ void equalise(const unsigned char *in, unsigned char *out, int n)
{
    int below[256] = {};
    for (int i = 0; i < n; i++)
        below[in[i]]++;
    for (int value = 1; value < 256; value++)
        below[value] += below[value - 1];
    for (int i = 0; i < n; i++)
        out[i] = 255LL * below[in[i]] / n;
}

extern "C" void solve(const uchar3 *in, uchar3 *out, int height, int width)
{
    equalise<<<1, 1>>>((const unsigned char *)in, (unsigned char *)out, 3 * height * width);
}
