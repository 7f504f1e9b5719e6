/* The GPU back end's own kernels: the reference product, and loops that reach the card's peaks.
 * measure.c holds their launches. */

enum Number { FLOAT = 0, DOUBLE = 1, HALF = 2, BF16 = 14 };
constexpr int SIDE = 16, CHAINS = 8;

__device__ double element(const void *array, int number, size_t index)
{
    if (number == FLOAT)
        return static_cast<const float *>(array)[index];
    if (number == DOUBLE)
        return static_cast<const double *>(array)[index];
    const unsigned short bits = static_cast<const unsigned short *>(array)[index];
    float value = __uint_as_float(unsigned(bits) << 16);
    if (number == HALF)
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

/* The sums in double, and the sums of their terms' magnitudes. One block per square of C. */
extern "C" __global__ void reference(const void *A, const void *B, double *want, double *magnitude,
                                     int M, int N, int K, int number)
{
    __shared__ double a[SIDE][SIDE], b[SIDE][SIDE];
    const int x = threadIdx.x, y = threadIdx.y, across = (N + SIDE - 1) / SIDE;
    const size_t row = blockIdx.x / across * SIDE + y, col = blockIdx.x % across * SIDE + x;
    double sum = 0, size = 0;
    for (size_t k0 = 0; k0 < K; k0 += SIDE) {
        a[y][x] = row < M && k0 + x < K ? element(A, number, row * K + k0 + x) : 0;
        b[y][x] = k0 + y < K && col < N ? element(B, number, (k0 + y) * N + col) : 0;
        __syncthreads();
        for (int k = 0; k < SIDE; k++) {
            sum += a[y][k] * b[k][x];
            size += fabs(a[y][k]) * fabs(b[k][x]);
        }
        __syncthreads();
    }
    if (row < M && col < N) {
        want[row * N + col] = sum;
        magnitude[row * N + col] = size;
    }
}

/* Each peak kernel makes `trips` * CHAINS steps, in chains that do not wait for one another. */
template <class T, class Step> __device__ void repeat(float *sink, int trips, Step step)
{
    T sums[CHAINS][4];
    for (int i = 0; i < 4 * CHAINS; i++)
        sums[i / 4][i % 4] = threadIdx.x + i;
#pragma unroll 16
    for (int trip = 0; trip < trips; trip++)
        for (int i = 0; i < CHAINS; i++)
            step(sums[i]);
    T total = 0;
    for (int i = 0; i < 4 * CHAINS; i++)
        total += sums[i / 4][i % 4];
    if (sink) /* never: this only keeps the work from being dropped */
        *sink = total;
}

template <class T> __device__ void four_multiply_adds(T *sum)
{
    for (int i = 0; i < 4; i++)
        sum[i] = sum[i] * sum[i] + T(-1.5);
}

extern "C" __global__ void peak_fp32(float *sink, int trips)
{
    repeat<float>(sink, trips, [](float *sum) { four_multiply_adds(sum); });
}

extern "C" __global__ void peak_fp64(float *sink, int trips)
{
    repeat<double>(sink, trips, [](double *sum) { four_multiply_adds(sum); });
}

#define SUMS "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
#define OPERANDS "r"(0x3c123c12 + threadIdx.x * 0x12345), "r"(0xbc343c56 - threadIdx.x * 0x13579)

/* A step is 16 x 8 x 16 multiply-adds. */
extern "C" __global__ void peak_16_bit(float *sink, int trips)
{
    repeat<float>(sink, trips, [](float *sum) {
#if __CUDA_ARCH__ >= 800
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %4, %5}, {%5, %4}, {%0, %1, %2, %3};"
                     : SUMS
                     : OPERANDS);
#elif __CUDA_ARCH__ >= 750
        for (int half = 0; half < 2; half++)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %5}, {%5}, {%0, %1, %2, %3};"
                         : SUMS
                         : OPERANDS);
#endif
    });
}

/* A step is 16 x 8 x 8 multiply-adds. */
extern "C" __global__ void peak_tf32(float *sink, int trips)
{
    repeat<float>(sink, trips, [](float *sum) {
#if __CUDA_ARCH__ >= 800
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %4, %5}, {%5, %4}, {%0, %1, %2, %3};"
                     : SUMS
                     : OPERANDS);
#endif
    });
}
