// verdict: goal_missed
// says: more than once

__global__ void pieces(const int *A, const int *B, int *C, int n)
{
    for (int row = 2 * threadIdx.y; row < 2 * threadIdx.y + 2; row++)
        for (int col = 2 * threadIdx.x; col < 2 * threadIdx.x + 2; col++) {
            int sum = 0;
            for (int k = 0; k < n; k++)
                sum += A[row * n + k] * B[k * n + col];
            C[row * n + col] = sum;
        }
}
