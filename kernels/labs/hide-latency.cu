/* Each thread starts a whole batch of loads before it uses any of them.
 * Before:  a warp had two loads in flight, and waited for memory once for each element of a thread.
 * Now:     it has 2 x BATCH loads in flight, and waits once for all of them.
 * Predict: 100 / BATCH waits for every 100 elements of a thread, down from 100. The 8 warps of an SM
 *          have 32 KiB in flight, up from 2 KiB.
 * Needs:   any n and any grid. The lab's launcher gives at most 128 blocks of 256 threads. */

constexpr int BATCH = 16;

__global__ void scale_and_add(float a, const float *x, float *y, int n)
{
    const int stride = gridDim.x * blockDim.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    /* A thread's elements lie a whole grid apart, so each load of a warp is still coalesced. */
    for (; i + (BATCH - 1) * stride < n; i += BATCH * stride) {
        float xs[BATCH], ys[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            xs[k] = x[i + k * stride];
            ys[k] = y[i + k * stride];
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            y[i + k * stride] = a * xs[k] + ys[k];
    }

    /* What is left is less than a batch. */
    for (; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}
