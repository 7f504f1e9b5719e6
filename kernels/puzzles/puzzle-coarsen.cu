/* Each thread takes three elements, a block's width apart. */

__global__ void negate(int *data, int n)
{
    int t = threadIdx.x;
    for (int k = 0; k < 3; k++) {
        int i = t + k * blockDim.x;
        if (i < n)
            data[i] = -data[i];
    }
}
