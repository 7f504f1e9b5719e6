/* y[i] = x[i] / (1 + |x[i]|) for every i below n. Both arrays are in the host's pinned memory.
 * This is right, but the link carries data in only one direction at a time.
 * The kernel can stay as it is. */

/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    const size_t bytes = n * sizeof(float);
    const int block = 256;
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    /* Your turn: do these three steps for each of several chunks, on several streams. */
    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    squash<<<(n + block - 1) / block, block>>>(d_x, d_y, n);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_x);
    cudaFree(d_y);
}
