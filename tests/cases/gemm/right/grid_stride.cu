// A fixed, flat grid strides over the cells.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < (long long)M * N;
         i += gridDim.x * blockDim.x) {
        const float *a = A + i / N * K, *b = B + i % N;
        float sum = 0.0f;
        for (const float *end = a + K; a != end; ++a, b += N)
            sum += *a * *b;
        C[i] = sum;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    int device, sms;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    gemm<<<min(sms, 6), 100>>>(A, B, C, M, N, K);
}
