/* tests/cases/gemm/right/tiled16.cu in OpenCL, for square matrices with a side divisible by 16. */
#define T 16

kernel void tiled(global const float *A, global const float *B, global float *C, int n)
{
    local float a[T][T], b[T][T];
    int x = get_local_id(0), y = get_local_id(1);
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int k0 = 0; k0 < n; k0 += T) {
        a[y][x] = A[row * n + k0 + x];
        b[y][x] = B[(k0 + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < T; k++)
            sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    C[row * n + col] = sum;
}
