// verdict: pass
/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    const int CHUNKS = 4;
    float *d_x, *d_y;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMalloc(&d_y, n * sizeof(float));
    cudaStream_t s[CHUNKS];
    for (int c = 0; c < CHUNKS; c++)
        cudaStreamCreate(&s[c]);
    int chunk = (n + CHUNKS - 1) / CHUNKS;
    cudaEvent_t arrived, computed;
    cudaEventCreate(&arrived);
    cudaEventCreate(&computed);
    for (int c = 0; c * chunk < n; c++) {
        int first = c * chunk, count = min(chunk, n - first);
        cudaMemcpyAsync(d_x + first, x + first, count * sizeof(float), cudaMemcpyHostToDevice, s[0]);
        cudaEventRecord(arrived, s[0]);
        cudaStreamWaitEvent(s[1], arrived, 0);
        squash<<<(count + 255) / 256, 256, 0, s[1]>>>(d_x + first, d_y + first, count);
        cudaEventRecord(computed, s[1]);
        cudaStreamWaitEvent(s[2], computed, 0);
        cudaMemcpyAsync(y + first, d_y + first, count * sizeof(float), cudaMemcpyDeviceToHost, s[2]);
    }
    cudaDeviceSynchronize();
    cudaFree(d_x);
    cudaFree(d_y);
}
