__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ float s;
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    float v = i < n ? a[i] * b[i] : 0.f;
    __shared__ volatile int turn;
    for (int o = 16; o; o /= 2)
        v += __shfl_down_sync(~0u, v, o);
    if (t == 0)
        s = 0, turn = 7;
    __syncthreads();
    if (t % 32 == 0) {
        while (turn != t / 32) {
        }
        __threadfence_block();
        s += v;
        __threadfence_block();
        turn = t / 32 - 1;
    }
    if (t == 0)
        atomicAdd(result, s);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
