__global__ void stage(float *out)
{
    __shared__ float tile[128];
    __shared__ float scale;
    int t = threadIdx.x;
    if (t == 0)
        scale = 2;
    ((float4 *)tile)[t] = ((float4 *)out)[t];
    __syncthreads();
    out[128 + 32 * blockIdx.x + t] = tile[3 * t] * scale;
}
