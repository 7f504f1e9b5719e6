// Sums the harmonic series in half, bfloat16 and double, and tries half2 and double functions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>

__global__ void harmonic(double *out) {
    int terms = 10 << (2 * threadIdx.x);
    __half h = __float2half(0.f);
    __nv_bfloat16 b = __float2bfloat16(0.f);
    double d = 0;
    for (int k = 1; k <= terms; k++) {
        h = __hadd(h, __double2half(1.0 / k));
        b = b + __float2bfloat16((float)(1.0 / k));
        d += 1.0 / k;
    }
    __half2 pair = __hfma2(__floats2half2_rn(1.5f, -2.f), __half2half2(h), __float2half2_rn(0.25f));
    double *row = out + 6 * threadIdx.x;
    row[0] = __half2float(h);
    row[1] = __bfloat162float(b);
    row[2] = d;
    row[3] = d - log((double)terms);
    row[4] = sin(d) * sqrt(d) + pow(d, 1.5);
    row[5] = __low2float(pair) + __high2float(pair);
}

int main() {
    double r[4][6], *d;
    cudaMalloc(&d, sizeof r);
    harmonic<<<1, 4>>>(d);
    cudaMemcpy(r, d, sizeof r, cudaMemcpyDeviceToHost);
    for (auto &v : r) printf("half %.4f bf16 %.4f double %.10f gamma %.8f mix %.8f pair %.4f\n", v[0], v[1], v[2], v[3], v[4], v[5]);
    cudaFree(d);
}
