// verdict: out_of_bounds
// says: past the end of in

__global__ void fours(const int *in, int *out)
{
    int row = threadIdx.x;
    int4 v = ((const int4 *)in)[4 * row];
    out[row] = v.x + v.y + v.z + v.w;
}
