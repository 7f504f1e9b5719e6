// verdict: pass
/* Gives each piece of 128 pixels a block, with a small fixed array. */
#define PIECE 128

__global__ void separate(const float *in, float *out, int width)
{
    __shared__ float piece[3 * PIECE];
    int start = blockIdx.x * 3 * width, left = blockIdx.y * PIECE;
    int count = min(PIECE, width - left);
    for (int i = threadIdx.x; i < 3 * count; i += PIECE)
        piece[i] = in[start + 3 * left + i];
    __syncthreads();
    if (threadIdx.x < count)
        for (int colour = 0; colour < 3; colour++)
            out[start + colour * width + left + threadIdx.x] = piece[3 * threadIdx.x + colour];
}

extern "C" void solve(const float *in, float *out, int rows, int width)
{
    separate<<<dim3(rows, (width + PIECE - 1) / PIECE), PIECE>>>(in, out, width);
}
