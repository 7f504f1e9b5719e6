// verdict: wrong_result
// says: a slot past the end of the row adds nothing
// The zeros past the end of the row add their deviations to the variance.
constexpr int PER_THREAD = 16;
constexpr int MAX_COLS = 8192;
constexpr float EPSILON = 1e-5f;

/* Gives every lane the sum over its warp. */
__device__ float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

/* Gives every thread the sum over its block. Each call needs its own shared array `of_warp`: a
 * fast warp could otherwise overwrite a sum that a slow warp has still to read. */
__device__ float block_sum(float value, float *of_warp)
{
    const int lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads(); /* nobody reads a warp's sum before it is written */
    return warp_sum(lane < blockDim.x / 32 ? of_warp[lane] : 0.0f);
}

/* The column of a thread's element k. Neighbouring threads have neighbouring columns. */
__device__ int column(int k) { return k * blockDim.x + threadIdx.x; }

__global__ void __launch_bounds__(MAX_COLS / PER_THREAD)
    layernorm(const float *__restrict__ x, const float *__restrict__ gain,
              const float *__restrict__ bias, float *__restrict__ y, int cols)
{
    __shared__ float warp_sums[32], warp_squares[32];
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;

    /* The array stays in registers because unrolling makes every index a constant. All the loads
     * come before the first use, so they are in flight together. */
    float held[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++)
        held[k] = column(k) < cols ? x[column(k)] : 0.0f;

    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++)
        sum += held[k];
    const float mean = block_sum(sum, warp_sums) / cols;

    float squares = 0.0f;
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        held[k] = held[k] - mean;
        squares += held[k] * held[k];
    }
    const float scale = rsqrtf(block_sum(squares, warp_squares) / cols + EPSILON);

    /* __restrict__ promises that y is none of the inputs, so their loads need not wait for it. */
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++)
        if (column(k) < cols)
            y[column(k)] = held[k] * scale * gain[column(k)] + bias[column(k)];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    /* The block is just large enough to hold the row. */
    const int warps = (cols + 32 * PER_THREAD - 1) / (32 * PER_THREAD);
    layernorm<<<rows, 32 * warps>>>(x, gain, bias, y, cols);
}
