// verdict: goal_missed
// says: Declare a __constant__ array
/* Loads the filter from global memory once for every 16 outputs. */
__global__ void convolve(const float *in, const float *filter, float *out, int rows, int cols)
{
    float weights[49];
    for (int k = 0; k < 49; k++)
        weights[k] = filter[k];
    const int col = blockIdx.x * 32 + threadIdx.x, top = (blockIdx.y * 4 + threadIdx.y) * 16;
    for (int row = top; row < min(top + 16, rows) && col < cols; row++) {
        float sum = 0.0f;
        for (int y = 0; y < 7; y++)
            for (int x = 0; x < 7; x++)
                sum += weights[y * 7 + x] * in[(row + y) * (cols + 6) + col + x];
        out[row * cols + col] = sum;
    }
}

extern "C" void solve(const float *in, const float *filter, float *out, int rows, int cols)
{
    convolve<<<dim3((cols + 31) / 32, (rows + 63) / 64), dim3(32, 4)>>>(in, filter, out, rows, cols);
}
