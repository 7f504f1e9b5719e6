__global__ void window(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int sum = in[i];
    // Your turn: add the neighbours that exist.
    out[i] = sum;
}
