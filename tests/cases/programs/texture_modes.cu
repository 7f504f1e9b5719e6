// Samples a 2-D array inside and outside its edges with each address mode and each filter.
#include <cstdio>

__global__ void sample(cudaTextureObject_t tex, float scale, float *out) {
    int i = threadIdx.x;
    float x = -2.75f + 1.0f * i, y = -1.25f + 0.5f * i;
    out[i] = tex2D<float>(tex, x * scale, y * scale);
}

void show(cudaArray_t array, const char *name, cudaTextureAddressMode mode, bool linear, bool normalised, float *out) {
    cudaResourceDesc res{};
    res.resType = cudaResourceTypeArray;
    res.res.array.array = array;
    cudaTextureDesc desc{};
    desc.addressMode[0] = desc.addressMode[1] = mode;
    desc.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
    desc.normalizedCoords = normalised;
    cudaTextureObject_t tex;
    cudaCreateTextureObject(&tex, &res, &desc, nullptr);
    sample<<<1, 12>>>(tex, normalised ? 0.25f : 1.0f, out);
    cudaDeviceSynchronize();
    printf("%-6s %-6s %-10s", name, linear ? "linear" : "point", normalised ? "normalised" : "texels");
    for (int i = 0; i < 12; i++) printf(" %5.1f", out[i]);
    printf("\n");
    cudaDestroyTextureObject(tex);
}

int main() {
    float h[16], *out;
    for (int i = 0; i < 16; i++) h[i] = 16 * (i + 1);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, 4, 4);
    cudaMemcpy2DToArray(array, 0, 0, h, 4 * sizeof(float), 4 * sizeof(float), 4, cudaMemcpyHostToDevice);
    cudaMallocManaged(&out, 12 * sizeof(float));
    for (bool linear : {false, true}) {
        show(array, "clamp", cudaAddressModeClamp, linear, false, out);
        show(array, "border", cudaAddressModeBorder, linear, false, out);
        show(array, "clamp", cudaAddressModeClamp, linear, true, out);
        show(array, "wrap", cudaAddressModeWrap, linear, true, out);
        show(array, "mirror", cudaAddressModeMirror, linear, true, out);
    }
    cudaFreeArray(array);
    cudaFree(out);
}
