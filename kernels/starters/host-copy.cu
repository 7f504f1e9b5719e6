/* c[i] = (a[i] - b[i]) squared, for every i below n. All three arrays are in the host's memory.
 * This is right, but it copies far more than it needs to, and it frees nothing.
 * The kernels can stay as they are. */

__global__ void subtract(const float *a, const float *b, float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] - b[i];
}

__global__ void square(float *c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = c[i] * c[i];
}

/* Returns a copy of a host array, in new device memory. */
float *to_device(const float *host, int n)
{
    float *device;
    cudaMalloc(&device, n * sizeof(float));
    cudaMemcpy(device, host, n * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const size_t bytes = n * sizeof(float);
    const int block = 256;
    const int grid = (n + block - 1) / block;

    /* Your turn: let each array cross the link once, and free what you allocate. */
    float *d_a = to_device(a, n);
    float *d_b = to_device(b, n);
    float *d_c = to_device(c, n);
    subtract<<<grid, block>>>(d_a, d_b, d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);

    d_c = to_device(c, n);
    square<<<grid, block>>>(d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
}
