// verdict: pass

struct Pixel {
    int red, green, blue;
};

__global__ void split(const Pixel *in, int *out, int n)
{
    int i = threadIdx.x;
    Pixel p = in[i];
    int *red = out, *green = red + n, *blue = green + n;
    red[i] = p.red;
    green[i] = p.green;
    blue[i] = p.blue;
}
