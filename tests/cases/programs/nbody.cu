// Moves 128 bodies under softened gravity for five steps.
#include <cstdio>

struct Body { float3 p, v; };

__global__ void accelerate(Body *b, int n, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 a = make_float3(0, 0, 0);
    for (int j = 0; j < n; j++) {
        float dx = b[j].p.x - b[i].p.x, dy = b[j].p.y - b[i].p.y, dz = b[j].p.z - b[i].p.z;
        float inv = rsqrtf(dx * dx + dy * dy + dz * dz + 0.5f), inv3 = inv * inv * inv;
        a.x += dx * inv3; a.y += dy * inv3; a.z += dz * inv3;
    }
    b[i].v.x += dt * a.x; b[i].v.y += dt * a.y; b[i].v.z += dt * a.z;
}

__global__ void advance(Body *b, float dt) {
    Body &me = b[blockIdx.x * blockDim.x + threadIdx.x];
    me.p.x += dt * me.v.x; me.p.y += dt * me.v.y; me.p.z += dt * me.v.z;
}

int main() {
    const int n = 128;
    Body *b;
    cudaMallocManaged(&b, n * sizeof(Body));
    for (int i = 0; i < n; i++) b[i] = {make_float3(1 + i % 8, 1 + i / 8 % 4, 1 + i / 32), make_float3(0, 0, 0)};
    for (int step = 0; step < 5; step++) {
        accelerate<<<2, 64>>>(b, n, 0.05f);
        advance<<<2, 64>>>(b, 0.05f);
    }
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i += 50) printf("body %3d at (%.2f, %.2f, %.2f)\n", i, b[i].p.x, b[i].p.y, b[i].p.z);
    cudaFree(b);
}
