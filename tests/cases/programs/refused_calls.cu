// Makes calls that CUDA refuses, and prints what each returns. It ends with a kernel's fault, after
// which every call fails.
#include <cassert>
#include <cstdio>
#include <cublas_v2.h>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError()

__global__ void nothing() {}
__global__ void fail(int n) { assert(n == 0); }

__global__ void hungry(float *out)
{
    float kept[100];
#pragma unroll
    for (int i = 0; i < 100; i++)
        kept[i] = ((volatile float *)out)[i];
#pragma unroll
    for (int i = 0; i < 100; i++)
        ((volatile float *)out)[i] = kept[99 - i];
}

static cudaError_t make_texture(cudaChannelFormatDesc format, cudaTextureFilterMode filter)
{
    cudaResourceDesc resource = {};
    cudaTextureDesc settings = {};
    cudaTextureObject_t object;
    settings.filterMode = filter;
    cudaError_t error = cudaMallocArray(&resource.res.array.array, &format, 8, 8);
    return error ? error : cudaCreateTextureObject(&object, &resource, &settings, NULL);
}

int main()
{
    static int ordinary[4096];
    float *device;
    cudaMalloc(&device, 4096);
    hungry<<<1, 1024>>>(device);
    SHOW(cudaGetLastError());
    SHOW(cudaSetDevice(3));
    SHOW(cudaMemPrefetchAsync(device, 16, cudaMemLocation{ cudaMemLocationTypeDevice, 0 }, 0));
    SHOW(cudaHostUnregister(ordinary));
    SHOW(cudaHostRegister(ordinary, sizeof ordinary, 0));
    SHOW(cudaHostRegister(ordinary, sizeof ordinary, 0));
    SHOW(cudaHostUnregister(ordinary));
    SHOW(cudaMemcpy(NULL, device, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(ordinary, device, 8192, cudaMemcpyDeviceToHost));
    SHOW(cudaFree(ordinary));
    SHOW(cudaFree(device + 1));
    SHOW(make_texture(cudaCreateChannelDesc<int>(), cudaFilterModeLinear));
    SHOW(make_texture(cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat), cudaFilterModePoint));

    cudaStream_t stream, other;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    cudaEventCreate(&event);
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(other, event);
    nothing<<<1, 1, 0, other>>>();
    SHOW(cudaStreamEndCapture(stream, &graph));

    cublasHandle_t handle;
    const float one = 1;
    cublasCreate(&handle);
    const cublasStatus_t status =
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 4, 2, &one, device, 2, device, 2, &one, device, 8);
    printf("%s: %s\n", cublasGetStatusName(status), cublasGetStatusString(status));

    fail<<<1, 1>>>(1);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&device, 16));
}
