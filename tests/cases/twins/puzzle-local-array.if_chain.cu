// verdict: pass

__global__ void count(const int *in, int *out, int cols)
{
    int row = threadIdx.x;
    int tally[3] = { 0, 0, 0 };
    for (int col = 0; col < cols; col++) {
        int vote = in[row * cols + col];
        if (vote == 0)
            tally[0]++;
        else if (vote == 1)
            tally[1]++;
        else
            tally[2]++;
    }
    for (int k = 0; k < 3; k++)
        out[row * 3 + k] = tally[k];
}
