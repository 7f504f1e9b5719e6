// Reads a pitched RGBA image through a texture as floats from 0 to 1, and mirrors it.
#include <iomanip>
#include <iostream>
#include <vector>
const int W = 20, H = 10;

__global__ void mirror(cudaTextureObject_t tex, float4 *out) {
    int x = threadIdx.x, y = threadIdx.y;
    out[y * W + x] = tex2D<float4>(tex, W - x - 0.5f, y + 0.5f);
}

int main() {
    std::vector<uchar4> image;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) image.push_back(make_uchar4(x * 12, y * 25, 51, 255));
    uchar4 *pixels;
    size_t pitch;
    cudaMallocPitch(&pixels, &pitch, W * sizeof(uchar4), H);
    cudaMemcpy2D(pixels, pitch, image.data(), W * sizeof(uchar4), W * sizeof(uchar4), H, cudaMemcpyHostToDevice);
    cudaResourceDesc res = {};
    res.resType = cudaResourceTypePitch2D;
    res.res.pitch2D.devPtr = pixels;
    res.res.pitch2D.desc = cudaCreateChannelDesc<uchar4>();
    res.res.pitch2D.width = W;
    res.res.pitch2D.height = H;
    res.res.pitch2D.pitchInBytes = pitch;
    cudaTextureDesc desc = {};
    desc.addressMode[0] = desc.addressMode[1] = cudaAddressModeClamp;
    desc.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t tex;
    cudaCreateTextureObject(&tex, &res, &desc, nullptr);
    float4 *out;
    cudaMallocManaged(&out, W * H * sizeof(float4));
    mirror<<<1, dim3(W, H)>>>(tex, out);
    cudaDeviceSynchronize();
    std::cout << std::fixed << std::setprecision(3);
    for (int i : {0, 47, 113, W * H - 1}) std::cout << out[i].x << " " << out[i].y << " " << out[i].z << " " << out[i].w << "\n";
    cudaDestroyTextureObject(tex);
    cudaFree(pixels); cudaFree(out);
}
