__global__ void dot(const float *a, const float *b, float *out, int n)
{
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    part[t] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();
    for (int h = 128; h > 0; h /= 2) {
        if (t < h)
            part[t] += part[t + h];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(out, part[0]);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaStream_t first, second;
    cudaEvent_t cleared;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&cleared, cudaEventDisableTiming);
    cudaEventRecord(cleared, first);
    cudaMemsetAsync(result, 0, sizeof(float), first);
    cudaStreamWaitEvent(second, cleared, 0);
    dot<<<(n + 255) / 256, 256, 0, second>>>(a, b, result, n);
}
