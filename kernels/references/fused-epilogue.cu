/* The right answer of the fused layer lab, with a thread for each output. */

__global__ void layer(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= M * N)
        return;
    const int row = i / N, col = i % N;
    double z = bias[col];
    for (int k = 0; k < K; k++)
        z += (double)x[row * K + k] * w[k * N + col];
    y[i] = (float)z / (1.0f + expf(-(float)z));
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    layer<<<(M * N + 255) / 256, 256>>>(x, w, bias, y, M, N, K);
}
