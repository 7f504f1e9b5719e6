/* Each thread reads up to three elements, and guards each neighbour separately. */

__global__ void window(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int sum = in[i];
    if (i > 0)
        sum += in[i - 1];
    if (i + 1 < n)
        sum += in[i + 1];
    out[i] = sum;
}
