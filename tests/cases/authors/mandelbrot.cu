// The steps that each point takes to escape, which near the set's edge depend on every rounding.
#ifndef STEPS
#define STEPS 200
#endif
#ifndef FACTORED
#define FACTORED 0
#endif

__global__ void escape(int *out, int h, int w)
{
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= w || y >= h)
        return;
    const float cr = -2.0f + 3.0f * x / w, ci = -1.5f + 3.0f * y / h;
    float zr = 0, zi = 0;
    int steps = 0;
    for (; steps < STEPS && zr * zr + zi * zi <= 4.0f; steps++) {
        const float next = (FACTORED ? (zr + zi) * (zr - zi) : zr * zr - zi * zi) + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
    }
    out[y * w + x] = steps;
}

extern "C" void solve(int *out, int h, int w)
{
    escape<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(out, h, w);
}
