struct Pixel {
    int red, green, blue;
};

__global__ void split(const Pixel *in, int *out, int n)
{
    int i = threadIdx.x;
    // Your turn: store the three fields of in[i].
}
