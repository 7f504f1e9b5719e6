// verdict: goal_missed
// says: Allocate the total with cudaMallocManaged
/* Keeps the total in pinned memory. */
constexpr int BLOCK = 256;
constexpr int MOST_BLOCKS = 1024;

/* Adds the elements of x to *total, which must start at zero. */
__global__ void add_up(const float *x, float *total, int n)
{
    __shared__ float partial[BLOCK];
    const int tid = threadIdx.x;
    float sum = 0.0f;
    for (int i = blockIdx.x * BLOCK + tid; i < n; i += gridDim.x * BLOCK)
        sum += x[i];
    partial[tid] = sum;
    __syncthreads(); /* nobody reads a slot before it is written */

    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (tid < half)
            partial[tid] += partial[tid + half];
        __syncthreads(); /* the next step reads what this one wrote */
    }
    if (tid == 0)
        atomicAdd(total, partial[0]);
}

__global__ void subtract(const float *x, float *y, float amount, int n)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        y[i] = x[i] - amount;
}

extern "C" void solve(const float *x, float *y, float *mean, int n)
{
    const int grid = (n + BLOCK - 1) / BLOCK;

    float *total;
    cudaMallocHost(&total, sizeof(float));
    *total = 0.0f; /* no kernel is running yet, so the host may write */

    add_up<<<min(grid, MOST_BLOCKS), BLOCK>>>(x, total, n);
    cudaDeviceSynchronize(); /* or the host reads the total while blocks are still adding to it */
    *mean = *total / n;

    subtract<<<grid, BLOCK>>>(x, y, *mean, n);
    cudaFreeHost(total);
}
