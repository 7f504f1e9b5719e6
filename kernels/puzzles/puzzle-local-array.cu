/* Every index of tally is known once the short loops are written out, so it lives in three
 * registers. */

__global__ void count(const int *in, int *out, int cols)
{
    int row = threadIdx.x;
    int tally[3] = { 0, 0, 0 };
    for (int col = 0; col < cols; col++) {
        int vote = in[row * cols + col];
        for (int k = 0; k < 3; k++)
            tally[k] += vote == k;
    }
    for (int k = 0; k < 3; k++)
        out[row * 3 + k] = tally[k];
}
