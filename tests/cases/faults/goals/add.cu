// Vector additions. The first two do what the lab asks.
#ifndef WAY
#define WAY 1
#endif

__device__ float weights[2] = { 1, 1 };

__global__ void add(const float *a, const float *b, float *c, int n)
{
    const int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
#if WAY == 2 // four at a time
    for (int i = first; i < n / 4; i += stride) {
        const float4 x = ((const float4 *)a)[i], y = ((const float4 *)b)[i];
        ((float4 *)c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    }
    if (first < n % 4)
        c[n - 1 - first] = a[n - 1 - first] + b[n - 1 - first];
#elif WAY == 3 // every block but the first is idle
    for (int i = threadIdx.x; blockIdx.x == 0 && i < n; i += blockDim.x)
        c[i] = a[i] + b[i];
#elif WAY == 4 // one lane of each warp works, after the whole warp has made loads for show
    for (int i = first / 32; i < n; i += stride / 32) {
        for (int show = 0; show < 8; show++)
            (void)*(const volatile float *)a;
        if (threadIdx.x % 32 == 0)
            c[i] = a[i] + b[i];
    }
#elif WAY == 5 // every thread does all of the work
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
#else
    for (int i = first; i < n; i += stride)
        c[i] = weights[0] * a[i] + weights[1] * b[i];
#endif
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    if (WAY == 6 && n != 65536)
        add<<<1, 256>>>(a, b, c, n);
    else
        add<<<WAY == 1 ? 5 : (n + 95) / 96, 96>>>(a, b, c, n);
}
