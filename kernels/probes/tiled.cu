/* A product in BM x BN tiles, for exercises that count its loads.
 * REAL is the element type. Only its size matters here, so `short` stands for 16-bit floats.
 * Needs: 16x16 threads; BM and BN multiples of 16; M, N and K multiples of BM, BN and BK. */
#ifndef REAL
#define REAL float
#define BM 32
#define BN 32
#endif
#define BK 16

__global__ void tiled(const REAL *A, const REAL *B, REAL *C, int M, int N, int K)
{
    __shared__ REAL As[BM][BK], Bs[BK][BN];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int top = blockIdx.y * BM, left = blockIdx.x * BN;
    REAL sum[BM / 16][BN / 16] = {};

    for (int k0 = 0; k0 < K; k0 += BK) {
        for (int row = ty; row < BM; row += 16)
            As[row][tx] = A[(top + row) * K + k0 + tx];
        for (int col = tx; col < BN; col += 16)
            Bs[ty][col] = B[(k0 + ty) * N + left + col];
        __syncthreads(); /* nobody reads a tile before it is whole */
        for (int k = 0; k < BK; k++)
            for (int i = 0; i < BM / 16; i++)
                for (int j = 0; j < BN / 16; j++)
                    sum[i][j] += As[16 * i + ty][k] * Bs[k][16 * j + tx];
        __syncthreads(); /* nobody overwrites a tile that is still being read */
    }
    for (int i = 0; i < BM / 16; i++)
        for (int j = 0; j < BN / 16; j++)
            C[(top + 16 * i + ty) * N + left + 16 * j + tx] = sum[i][j];
}
