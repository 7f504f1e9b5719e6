// verdict: goal_missed
// says: one assignment

__global__ void fours(const int *in, int *out)
{
    int row = threadIdx.x;
    const int *p = in + 4 * row;
    int4 v = make_int4(p[0], p[1], p[2], p[3]);
    out[row] = v.x + v.y + v.z + v.w;
}
