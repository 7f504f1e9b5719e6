// Writes a text file, reads it back and counts its letters with a private histogram per block.
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

__global__ void histogram(const char *text, int n, unsigned *bins) {
    __shared__ unsigned local[26];
    if (threadIdx.x < 26) local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        int k = text[i] - 'a';
        if (k >= 0 && k < 26) atomicAdd(&local[k], 1);
    }
    __syncthreads();
    if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main(int argc, char *argv[]) {
    if (argc != 2) return 2;
    {
        std::ofstream out(argv[1]);
        for (int i = 0; i < 150; i++) out << i << " lazy dogs jump over " << (i % 3 ? "quick foxes" : "brown warps") << "\n";
    }
    std::ifstream in(argv[1]);
    std::string text((std::istreambuf_iterator<char>(in)), std::istreambuf_iterator<char>());
    char *d_text;
    unsigned *d_bins, bins[26];
    cudaMalloc(&d_text, text.size());
    cudaMalloc(&d_bins, sizeof(bins));
    cudaMemcpy(d_text, text.data(), text.size(), cudaMemcpyHostToDevice);
    cudaMemset(d_bins, 0, sizeof(bins));
    histogram<<<6, 128>>>(d_text, text.size(), d_bins);
    cudaMemcpy(bins, d_bins, sizeof(bins), cudaMemcpyDeviceToHost);
    for (int k = 0; k < 26; k++) std::cout << char('a' + k) << "=" << bins[k] << (k % 13 == 12 ? "\n" : " ");
    cudaFree(d_text);
    cudaFree(d_bins);
}
