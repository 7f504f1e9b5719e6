/* Each thread fetches its row as one int4. */

__global__ void fours(const int *in, int *out)
{
    int row = threadIdx.x;
    int4 v = ((const int4 *)in)[row];
    out[row] = v.x + v.y + v.z + v.w;
}
