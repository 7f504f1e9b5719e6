/* Multiplies two square matrices. One thread does it all. */

__global__ void reference(const int *A, const int *B, int *C, int n)
{
    for (int row = 0; row < n; row++)
        for (int col = 0; col < n; col++) {
            int sum = 0;
            for (int k = 0; k < n; k++)
                sum += A[row * n + k] * B[k * n + col];
            C[row * n + col] = sum;
        }
}

extern "C" void solve(const int *A, const int *B, int *C, int n)
{
    reference<<<1, 1>>>(A, B, C, n);
}
