/* The data crosses the link once, and stays on the device between the two kernels.
 * Before:  the output was copied in, and the differences went to the host and back.
 * Now:     a and b go in, both kernels run, and c comes out.
 * Predict: 12 bytes over the link for each element, down from 24.
 * Needs:   a, b and c in the host's memory; any n of at least 1. */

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

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const size_t bytes = n * sizeof(float);
    const int block = 256;
    const int grid = (n + block - 1) / block;

    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes); /* subtract fills it, so nothing is copied into it */
    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);

    /* The device runs these three in the order of the calls, so no wait goes between them. */
    subtract<<<grid, block>>>(d_a, d_b, d_c, n);
    square<<<grid, block>>>(d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
