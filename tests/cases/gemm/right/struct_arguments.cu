// Matrices are passed as structs, and reached through calls that are not inlined.
struct Matrix {
    int width, height, stride;
    float *elements;
};

__device__ __noinline__ float element(const Matrix m, int row, int col) {
    return row < m.height && col < m.width ? m.elements[row * m.stride + col] : 0.0f;
}

__device__ __noinline__ Matrix corner(Matrix m, int row, int col) {
    return Matrix{m.width - col, m.height - row, m.stride, m.elements + row * m.stride + col};
}

__global__ void gemm(Matrix A, Matrix B, Matrix C) {
    __shared__ float a[16][16], b[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < A.width; k0 += 16) {
        a[y][x] = element(corner(A, blockIdx.y * 16, k0), y, x);
        b[y][x] = element(corner(B, k0, blockIdx.x * 16), y, x);
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    if (row < C.height && col < C.width) C.elements[row * C.stride + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    Matrix a, b, c;
    a.width = K, a.height = M, a.stride = K, a.elements = (float *)A;
    b.width = N, b.height = K, b.stride = N, b.elements = (float *)B;
    c.width = N, c.height = M, c.stride = N, c.elements = C;
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(a, b, c);
}
