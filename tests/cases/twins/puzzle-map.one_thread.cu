// verdict: goal_missed
// says: Take the loop out

__global__ void add_ten(const int *in, int *out)
{
    int i = threadIdx.x; // this thread's number: 0, 1, 2, ...
    if (i == 0)
        for (int k = 0; k < blockDim.x; k++)
            out[k] = in[k] + 10;
}
