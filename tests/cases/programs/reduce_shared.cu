// Reads a length and a block size, and sums an array by repeated shared-memory reductions.
#include <iostream>
#include <utility>
#include <vector>
using namespace std;

__global__ void reduce(const int *in, int *out, int n) {
    extern __shared__ int s[];
    unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
    s[tid] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (tid < stride) s[tid] += s[tid + stride];
        __syncthreads();
    }
    if (tid == 0) out[blockIdx.x] = s[0];
}

int main() {
    int n, threads;
    if (!(cin >> n >> threads)) return 2;
    vector<int> v(n);
    for (int i = 0; i < n; i++) v[i] = i * 37 % 101;
    int *a, *b;
    cudaMalloc(&a, n * sizeof(int));
    cudaMalloc(&b, n * sizeof(int));
    cudaMemcpy(a, &v[0], n * sizeof(int), cudaMemcpyHostToDevice);
    while (n > 1) {
        int blocks = (n + threads - 1) / threads;
        reduce<<<blocks, threads, threads * sizeof(int)>>>(a, b, n);
        cout << n << " -> " << blocks << endl;
        n = blocks;
        swap(a, b);
    }
    int sum;
    cudaMemcpy(&sum, a, sizeof(int), cudaMemcpyDeviceToHost);
    cout << "Sum: " << sum << endl;
    cudaFree(a);
    cudaFree(b);
}
