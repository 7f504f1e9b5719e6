// Brightens and thresholds an image, with plain C++ here and the kernels in two other files.
#include <cuda_runtime.h>
#include <iostream>
#include <numeric>
#include <vector>
#include "filters.h"

int main() {
    std::vector<unsigned char> image(1000);
    for (size_t i = 0; i < image.size(); i++) image[i] = i * 11 % 256;
    unsigned char *d;
    cudaMalloc((void **)&d, image.size());
    cudaMemcpy(d, image.data(), image.size(), cudaMemcpyHostToDevice);
    brighten(d, image.size(), 40);
    cudaMemcpy(image.data(), d, image.size(), cudaMemcpyDeviceToHost);
    std::cout << "brightness " << std::accumulate(image.begin(), image.end(), 0) << "\n";
    threshold(d, image.size());
    cudaMemcpy(image.data(), d, image.size(), cudaMemcpyDeviceToHost);
    std::cout << std::accumulate(image.begin(), image.end(), 0) << " bright pixels\n";
    cudaFree(d);
}
