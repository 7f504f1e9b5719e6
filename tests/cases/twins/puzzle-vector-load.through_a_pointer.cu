// verdict: pass

__global__ void fours(const int *in, int *out)
{
    int row = threadIdx.x;
    const int4 *p = reinterpret_cast<const int4 *>(in + 4 * row);
    out[row] = p->x + p->y + p->z + p->w;
}
