/* Each thread takes one pixel apart, and each of the three stores is coalesced. */

struct Pixel {
    int red, green, blue;
};

__global__ void split(const Pixel *in, int *out, int n)
{
    int i = threadIdx.x;
    out[i] = in[i].red;
    out[n + i] = in[i].green;
    out[2 * n + i] = in[i].blue;
}
