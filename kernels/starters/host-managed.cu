/* *mean = the mean of x, and y[i] = x[i] - *mean for every i below n.
 * x and y are in managed memory, and mean points at an ordinary variable of the host's.
 * This is right, but it copies arrays that the kernels could use where they are.
 * The kernels can stay as they are. */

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
    const size_t bytes = n * sizeof(float);
    const int grid = (n + BLOCK - 1) / BLOCK;

    /* Your turn: do the same with managed memory, and with no cudaMemcpy. */
    float *d_x, *d_y, *d_total;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);
    cudaMalloc(&d_total, sizeof(float));
    cudaMemcpy(d_x, x, bytes, cudaMemcpyDefault);
    cudaMemset(d_total, 0, sizeof(float));

    add_up<<<min(grid, MOST_BLOCKS), BLOCK>>>(d_x, d_total, n);
    float total;
    cudaMemcpy(&total, d_total, sizeof(float), cudaMemcpyDeviceToHost);
    *mean = total / n;

    subtract<<<grid, BLOCK>>>(d_x, d_y, *mean, n);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDefault);

    cudaFree(d_x);
    cudaFree(d_y);
    cudaFree(d_total);
}
