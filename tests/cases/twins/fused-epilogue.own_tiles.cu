// verdict: pass
// A tiled product of its own, whose sum starts from the bias.
#define TILE 16

__global__ void layer(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    __shared__ float xs[TILE][TILE], ws[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float z = col < N ? bias[col] : 0.0f;
    for (int k0 = 0; k0 < K; k0 += TILE) {
        xs[ty][tx] = row < M && k0 + tx < K ? x[row * K + k0 + tx] : 0.0f;
        ws[ty][tx] = col < N && k0 + ty < K ? w[(k0 + ty) * N + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            z += xs[ty][k] * ws[k][tx];
        __syncthreads();
    }
    if (row < M && col < N)
        y[row * N + col] = 0.5f * z * (1.0f + tanhf(0.5f * z));
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    layer<<<grid, dim3(TILE, TILE)>>>(x, w, bias, y, M, N, K);
}
