// Block 0 waits for all eight blocks.
__device__ float parts[8];
__device__ unsigned arrived;

__global__ void dot(const float *a, const float *b, float *out, int n) {
    __shared__ float sums[256];
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += 8 * 256) sum += a[i] * b[i];
    sums[threadIdx.x] = sum;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = sums[0];
    __threadfence();
    atomicAdd(&arrived, 1);
    if (blockIdx.x != 0) return;
    while (*(volatile unsigned *)&arrived < 8) {}
    __threadfence();
    sum = 0;
    for (int i = 0; i < 8; i++) sum += parts[i];
    *out = sum;
}

extern "C" void solve(const float *a, const float *b, float *out, int n) {
    unsigned zero = 0;
    cudaMemcpyToSymbol(arrived, &zero, sizeof zero);
    dot<<<8, 256>>>(a, b, out, n);
}
