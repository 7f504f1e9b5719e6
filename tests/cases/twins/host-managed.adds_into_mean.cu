// verdict: out_of_bounds
// says: a pointer to mean, which is the host's memory
// says: Memory from cudaMallocManaged needs no copy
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
    int grid = (n + BLOCK - 1) / BLOCK;
    *mean = 0;
    add_up<<<grid, BLOCK>>>(x, mean, n);
    cudaDeviceSynchronize();
    *mean /= n;
    subtract<<<grid, BLOCK>>>(x, y, *mean, n);
}
