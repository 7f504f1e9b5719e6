/* While one chunk's results are copied out, the next chunk is copied in.
 * Before:  all of x went in, and only then did any of y come out.
 * Now:     each chunk has a stream, which holds its copy in, its kernel and its copy out.
 * Predict: the copies take (1 + 1 / CHUNKS) / 2 of the time that they took.
 * Needs:   x and y in pinned memory; any n of at least 1. */

#ifndef CHUNKS
#define CHUNKS 8
#endif

/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    const int block = 256;
    float *d_x, *d_y;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMalloc(&d_y, n * sizeof(float));
    cudaStream_t streams[CHUNKS];
    for (int s = 0; s < CHUNKS; s++)
        cudaStreamCreate(&streams[s]);

    /* Rounding up can leave a short last chunk, or fewer chunks than streams. */
    const int chunk = (n + CHUNKS - 1) / CHUNKS;
    for (int s = 0; s * chunk < n; s++) {
        const int first = s * chunk;
        const int count = min(chunk, n - first);
        const size_t bytes = count * sizeof(float);
        const int grid = (count + block - 1) / block;
        cudaMemcpyAsync(d_x + first, x + first, bytes, cudaMemcpyHostToDevice, streams[s]);
        squash<<<grid, block, 0, streams[s]>>>(d_x + first, d_y + first, count);
        cudaMemcpyAsync(y + first, d_y + first, bytes, cudaMemcpyDeviceToHost, streams[s]);
    }
    cudaDeviceSynchronize(); /* once, after everything is queued: y is complete only now */

    for (int s = 0; s < CHUNKS; s++)
        cudaStreamDestroy(streams[s]);
    cudaFree(d_x);
    cudaFree(d_y);
}
