/* One block finds a row's maximum and its sum in the same pass, and then writes the row.
 * Before:  three kernels each read the whole matrix from DRAM: 16 bytes moved for each element.
 * Now:     a running sum is rescaled whenever the running maximum grows. The block takes its row
 *          in chunks, and still holds the last in its registers when the sum is known.
 * Predict: a row of up to 32,768 floats is one chunk, and is read once: 8 bytes moved for each
 *          element. The earlier chunks of a longer row are read twice.
 * Needs:   finite values; any rows and cols. */

#include <cfloat>

constexpr int PER_THREAD = 32; /* elements of a chunk */

/* Describes part of a row: its maximum, and its sum of exp(x - max). */
struct Summary {
    float max, sum;
};

/* The summary of no elements. With -INFINITY, merging two of these would compute inf - inf. */
__device__ Summary empty_summary() { return {-FLT_MAX, 0.0f}; }

__device__ Summary merge(Summary a, Summary b)
{
    const float max = fmaxf(a.max, b.max);
    return {max, a.sum * __expf(a.max - max) + b.sum * __expf(b.max - max)};
}

/* Gives every lane the summary of the whole warp. */
__device__ Summary merge_warp(Summary mine)
{
    for (int distance = 16; distance > 0; distance /= 2)
        mine = merge(mine, {__shfl_xor_sync(0xffffffff, mine.max, distance),
                            __shfl_xor_sync(0xffffffff, mine.sum, distance)});
    return mine;
}

/* Gives every thread the summary of the whole block. */
__device__ Summary merge_block(Summary mine)
{
    __shared__ Summary of_warp[32];
    const int lane = threadIdx.x % 32;
    mine = merge_warp(mine);
    if (lane == 0)
        of_warp[threadIdx.x / 32] = mine;
    __syncthreads(); /* nobody reads a warp's summary before it is written */
    return merge_warp(lane < blockDim.x / 32 ? of_warp[lane] : empty_summary());
}

/* Loads this thread's share of the chunk that starts at column `first`. No load needs another, so
 * they are all in flight together. Past the end is -INFINITY, whose exponential is 0. */
__device__ void load_chunk(float (&held)[PER_THREAD], const float *x, int first, int cols)
{
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        const int c = first + k * blockDim.x + threadIdx.x;
        held[k] = c < cols ? x[c] : -INFINITY;
    }
}

/* Adds a thread's share of a chunk to its summary, with one rescaling for all of it. */
__device__ Summary extend(Summary old, const float (&held)[PER_THREAD])
{
    float max = old.max;
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++)
        max = fmaxf(max, held[k]);
    float sum = old.sum * __expf(old.max - max);
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++)
        sum += __expf(held[k] - max);
    return {max, sum};
}

__global__ void __launch_bounds__(1024) softmax(const float *x, float *y, int cols)
{
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;
    const int chunk = PER_THREAD * blockDim.x, last = (cols - 1) / chunk * chunk;

    float held[PER_THREAD];
    Summary mine = empty_summary();
    for (int first = 0; first <= last; first += chunk) {
        load_chunk(held, x, first, cols);
        mine = extend(mine, held);
    }
    const Summary row = merge_block(mine);
    const float scale = 1.0f / row.sum;

    /* Going backwards starts with the chunk in the registers, and goes on to those that are
     * likeliest to be in the cache still. __stcs is a store that asks the cache not to keep it. */
    for (int first = last; first >= 0; first -= chunk) {
        if (first != last)
            load_chunk(held, x, first, cols);
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const int c = first + k * blockDim.x + threadIdx.x;
            if (c < cols)
                __stcs(&y[c], __expf(held[k] - row.max) * scale);
        }
    }
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    /* The block is just large enough to hold the row, if any block can. */
    const int warps = min((cols + 32 * PER_THREAD - 1) / (32 * PER_THREAD), 32);
    softmax<<<rows, 32 * warps>>>(x, y, cols);
}
