// verdict: goal_missed
// says: Use multiply_patch, or a tiled product of your own
// The layer is fused, but its product is the naive one.
__global__ void layer(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    if (row >= M || col >= N)
        return;
    float z = bias[col];
    for (int k = 0; k < K; k++)
        z += x[row * K + k] * w[k * N + col];
    y[row * N + col] = z / (1.0f + expf(-z));
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    layer<<<dim3((N + 31) / 32, (M + 7) / 8), dim3(32, 8)>>>(x, w, bias, y, M, N, K);
}
