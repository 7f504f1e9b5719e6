// expect: pass
// Copies the arrays as if they were the host's, which is no work on the host.
__global__ void kernel(float *a, float *b, float *c, int n)
{
    int i = (blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n)
        c[i] = a[i] + b[i];
}

void solve(float *A_h, float *B_h, float *C_h, int n)
{
    int size = n * sizeof(float);
    float *A, *B, *C;
    cudaMalloc((void **)&A, size);
    cudaMalloc((void **)&B, size);
    cudaMalloc((void **)&C, size);
    cudaMemcpy(A, A_h, size, cudaMemcpyHostToDevice);
    cudaMemcpy(B, B_h, size, cudaMemcpyHostToDevice);
    kernel<<<ceil(n / 256.0), 256>>>(A, B, C, n);
    cudaMemcpy(C_h, C, size, cudaMemcpyDeviceToHost);
    cudaFree(A);
    cudaFree(B);
    cudaFree(C);
}
