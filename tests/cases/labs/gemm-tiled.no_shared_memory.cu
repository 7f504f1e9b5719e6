// expect: goal_missed
// Reaches the intensity with registers alone.
__global__ void kernel(const float *A, const float *B, float *C, int M, int N, int K)
{
    int c0 = (blockIdx.x * blockDim.x + threadIdx.x) * 16, r0 = blockIdx.y * 16;
    float s[16][16] = {};
    if (c0 >= N)
        return;
    for (int k = 0; k < K; k++) {
        float a[16], b[16];
        for (int i = 0; i < 16; i++) {
            a[i] = r0 + i < M ? A[(r0 + i) * K + k] : 0;
            b[i] = c0 + i < N ? B[k * N + c0 + i] : 0;
        }
        for (int i = 0; i < 16; i++)
            for (int j = 0; j < 16; j++)
                s[i][j] += a[i] * b[j];
    }
    for (int i = 0; i < 16; i++)
        for (int j = 0; j < 16; j++)
            if (r0 + i < M && c0 + j < N)
                C[(r0 + i) * N + c0 + j] = s[i][j];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    kernel<<<dim3((N + 511) / 512, (M + 15) / 16), 32>>>(A, B, C, M, N, K);
}
