// verdict: goal_missed
// says: three fields of pixel i

struct Pixel {
    int red, green, blue;
};

__global__ void split(const Pixel *in, int *out, int n)
{
    int i = threadIdx.x;
    for (int k = i; k < 3 * n; k += n)
        out[k % 3 * n + k / 3] = ((const int *)in)[k];
}
