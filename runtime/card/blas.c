#include "runtime/card/blas.h"

#include <dlfcn.h>

enum { OLDEST_CUBLAS = 12, AS_STORED = 0, SUM_FP32 = 68, SUM_FP64 = 70, ANY_ALGORITHM = -1 };

struct GpuBlas {
    void *handle;
    int (*destroy)(void *handle);
    int (*get_version)(void *handle, int *version);
    int (*gemm)(void *handle, int a_form, int b_form, int m, int n, int k, const void *alpha,
                GpuAddress a, int a_type, int a_stride, GpuAddress b, int b_type, int b_stride,
                const void *beta, GpuAddress c, int c_type, int c_stride, int sum, int algorithm);
};

GpuBlas *gpu_blas_open(const Gpu *gpu)
{
    void *library = NULL;
    for (int major = gpu->driver_version / 1000; !library && major >= OLDEST_CUBLAS; major--) {
        g_autofree char *name = g_strdup_printf("libcublas.so.%d", major);
        library = gpu_open_library(name);
    }
    if (!library)
        return NULL;
    GpuBlas blas = { 0 };
    int (*create)(void **handle) = dlsym(library, "cublasCreate_v2");
    blas.destroy = dlsym(library, "cublasDestroy_v2");
    blas.get_version = dlsym(library, "cublasGetVersion_v2");
    blas.gemm = dlsym(library, "cublasGemmEx");
    if (!create || !blas.destroy || !blas.get_version || !blas.gemm || create(&blas.handle))
        return NULL;
    return g_memdup2(&blas, sizeof blas);
}

void gpu_blas_close(GpuBlas *blas)
{
    if (blas)
        blas->destroy(blas->handle);
    g_free(blas);
}

int gpu_blas_version(const GpuBlas *blas)
{
    int version = 0;
    blas->get_version(blas->handle, &version);
    return version;
}

/* cuBLAS is column-major, and so is asked for the transpose of C: B' * A'. */
gboolean gpu_blas_multiply(const GpuBlas *blas, const GpuProduct *product, GError **error)
{
    static const float single[] = { 1, 0 };
    static const double wide[] = { 1, 0 };
    const bool is_wide = product->inputs == GPU_DOUBLE;
    const void *one = is_wide ? (const void *)&wide[0] : &single[0];
    const void *zero = is_wide ? (const void *)&wide[1] : &single[1];
    const int inputs = (int)product->inputs;
    const int status =
        blas->gemm(blas->handle, AS_STORED, AS_STORED, product->n, product->m, product->k, one,
                   product->b, inputs, product->n, product->a, inputs, product->k, zero, product->c,
                   (int)product->output, product->n, is_wide ? SUM_FP64 : SUM_FP32, ANY_ALGORITHM);
    return status == 0 || gpu_error(error, GPU_ERROR_FAILED, "cuBLAS gave error %d", status);
}
