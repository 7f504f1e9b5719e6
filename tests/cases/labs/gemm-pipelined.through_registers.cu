// expect: pass
// Two buffers, filled through registers.
#define CEIL_DIV(M, N) (((M) + (N)-1) / (N))
constexpr int BM = 128, BN = 128, BK = 16, TM = 16, TN = 8, NT = BM * BN / (TM * TN);

__device__ float4 ld(const float *p, int r, int c, int R, int C)
{
    if (r < R && c + 3 < C && C % 4 == 0)
        return *reinterpret_cast<const float4 *>(p + r * C + c);
    float4 v;
    v.x = r < R && c < C ? p[r * C + c] : 0;
    v.y = r < R && c + 1 < C ? p[r * C + c + 1] : 0;
    v.z = r < R && c + 2 < C ? p[r * C + c + 2] : 0;
    v.w = r < R && c + 3 < C ? p[r * C + c + 3] : 0;
    return v;
}

__global__ void __launch_bounds__(NT)
    kernel(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ __align__(16) float As[2][BK][BM + 4], Bs[2][BK][BN];
    const uint t = threadIdx.x, tx = t % 16, ty = t / 16;
    int r0 = blockIdx.y * BM, c0 = blockIdx.x * BN;
    float acc[TM][TN] = { 0.0 }, ra[TM], rb[TN];
    constexpr int L = BM * BK / 4 / NT;
    float4 pa[L], pb[L];
    auto fetch = [&](int k0) {
        for (int i = 0; i < L; i++) {
            int e = t + i * NT;
            pa[i] = ld(A, r0 + e / 2 % BM, k0 + e % 2 * 4 + e / (2 * BM) * 8, M, K);
            pb[i] = ld(B, k0 + e / 32, c0 + e % 32 * 4, K, N);
        }
    };
    auto put = [&](int b) {
        for (int i = 0; i < L; i++) {
            int e = t + i * NT, r = e / 2 % BM, c = e % 2 * 4 + e / (2 * BM) * 8;
            As[b][c][r] = pa[i].x;
            As[b][c + 1][r] = pa[i].y;
            As[b][c + 2][r] = pa[i].z;
            As[b][c + 3][r] = pa[i].w;
            *(float4 *)&Bs[b][e / 32][e % 32 * 4] = pb[i];
        }
    };
    auto mul = [&](int b) {
        for (int d = 0; d < BK; d++) {
            for (int i = 0; i < TM; i += 4)
                *(float4 *)&ra[i] = *(float4 *)&As[b][d][ty * TM + i];
            for (int j = 0; j < TN; j += 4)
                *(float4 *)&rb[j] = *(float4 *)&Bs[b][d][tx * 4 + j * 16];
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++)
                    acc[i][j] += ra[i] * rb[j];
        }
    };
    fetch(0);
    put(0);
    __syncthreads();
    for (int k0 = 0, b = 0; k0 < K; k0 += BK, b ^= 1) {
        if (k0 + BK < K)
            fetch(k0 + BK);
        mul(b);
        if (k0 + BK < K)
            put(b ^ 1);
        __syncthreads();
    }
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++) {
            int r = r0 + ty * TM + i, c = c0 + tx * 4 + j / 4 * 64 + j % 4;
            if (r < M && c < N)
                C[r * N + c] = acc[i][j];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    kernel<<<dim3(CEIL_DIV(N, BN), CEIL_DIV(M, BM)), NT>>>(A, B, C, M, N, K);
}
