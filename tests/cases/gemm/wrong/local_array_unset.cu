// expect: uninitialised_read
// The sums are never cleared.
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

template <typename Real, int BM, int BN, int BK, int TM>
__global__ void __launch_bounds__(BM * BN / TM)
gemm(const Real *A, const Real *B, Real *C, int M, int N, int K) {
    static_assert(BM % TM == 0, "a thread takes TM whole rows");
    __shared__ Real a[BM * BK], b[BK * BN];
    const uint x = threadIdx.x % BN, y = threadIdx.x / BN;
    const uint row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    Real sums[TM];
    for (int k0 = 0; k0 < K; k0 += BK) {
        for (uint i = threadIdx.x; i < BM * BK; i += blockDim.x)
            a[i] = row0 + i / BK < M && k0 + i % BK < K ? A[(row0 + i / BK) * K + k0 + i % BK] : 0;
        for (uint i = threadIdx.x; i < BK * BN; i += blockDim.x)
            b[i] = k0 + i / BN < K && col0 + i % BN < N ? B[(k0 + i / BN) * N + col0 + i % BN] : 0;
        __syncthreads();
        for (int k = 0; k < BK; ++k)
            for (int i = 0; i < TM; ++i)
                sums[i] += a[(y * TM + i) * BK + k] * b[k * BN + x];
        __syncthreads();
    }
    for (int i = 0; i < TM; ++i)
        if (row0 + y * TM + i < M && col0 + x < N) C[(row0 + y * TM + i) * N + col0 + x] = sums[i];
}

template <int TILE, int TM>
static void launch(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 grid(CEIL_DIV(N, TILE), CEIL_DIV(M, TILE));
    gemm<float, TILE, TILE, 8, TM><<<grid, TILE * TILE / TM>>>(A, B, C, M, N, K);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    if (M >= 64 && N >= 64)
        launch<32, 8>(A, B, C, M, N, K);
    else
        launch<16, 4>(A, B, C, M, N, K);
}
