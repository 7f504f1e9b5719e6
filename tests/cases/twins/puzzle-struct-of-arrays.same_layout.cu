// verdict: wrong_result
// says: out is a plain copy of in

struct Pixel {
    int red, green, blue;
};

__global__ void split(const Pixel *in, int *out, int n)
{
    int i = threadIdx.x;
    out[3 * i] = in[i].red;
    out[3 * i + 1] = in[i].green;
    out[3 * i + 2] = in[i].blue;
}
