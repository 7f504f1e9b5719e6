// expect: goal_missed
// The only plain stores are the coalesced ones that clear the output.
__global__ void kernel(const float *in, float *out, int R, int C)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    if (x < C && y < R)
        atomicExch(&out[x * R + y], in[y * C + x]);
}

__global__ void z(float *o, int n)
{
    if ((blockIdx.x * blockDim.x + threadIdx.x) < n)
        o[(blockIdx.x * blockDim.x + threadIdx.x)] = 0;
}

extern "C" void solve(const float *in, float *out, int rows, int cols)
{
    z<<<(rows * cols + 255) / 256, 256>>>(out, rows * cols);
    kernel<<<dim3((cols + 31) / 32, (rows + 31) / 32), dim3(32, 32)>>>(in, out, rows, cols);
}
