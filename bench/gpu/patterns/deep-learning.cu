/* Times the labs of the unit "Deep learning". Softmax and layer normalisation stand beside a copy
 * of their bytes. The fused layer stands beside cuBLAS's product alone, and attention beside two
 * batched cuBLAS products with the provided softmax between them. Link with -lcublas, and name
 * kernels/include with -I. */

#include <cublas_v2.h>

#include "harness.cuh"

#include "../../../kernels/include/patch.cuh"
#include "../../../kernels/references/explain.cuh"

namespace softmax_reference {
#include "../../../kernels/references/softmax-online.cu"
}
namespace softmax_starter {
#include "../../../kernels/starters/softmax-online.cu"
}
namespace softmax_solution {
#include "../../../kernels/labs/softmax-online.cu"
}
namespace norm_reference {
#include "../../../kernels/references/layernorm.cu"
}
namespace norm_starter {
#include "../../../kernels/starters/layernorm.cu"
}
namespace norm_solution {
#include "../../../kernels/labs/layernorm.cu"
}
namespace layer_reference {
#include "../../../kernels/references/fused-epilogue.cu"
}
namespace layer_starter {
#include "../../../kernels/starters/fused-epilogue.cu"
}
namespace layer_solution {
#include "../../../kernels/labs/fused-epilogue.cu"
}
namespace attention_reference {
#include "../../../kernels/references/attention-tiled.cu"
}
namespace attention_starter {
#include "../../../kernels/starters/attention-tiled.cu"
}
namespace attention_solution {
#include "../../../kernels/labs/attention-tiled.cu"
}

constexpr float ONE = 1.0f, ZERO = 0.0f;

/* One of a lab's generators, for a shape of two sizes. */
template <float (*AT)(size_t, int, int, unsigned)> struct Generated {
    int first, second;
    __device__ float operator()(size_t i) const { return AT(i, first, second, 1); }
};

template <class Generator> static float *input(size_t count, Generator generator)
{
    float *const data = bench::array<float>(count);
    bench::fill(data, count, generator);
    return data;
}

static void time_softmax(const char *shape, int rows, int cols)
{
    const bench::Output<float> y = { (size_t)rows * cols, 1e-35, 1e-4 };
    float *const x = input(y.count, Generated<softmax_reference::score>{ rows, cols });
    softmax_reference::entry(x, y.want, rows, cols);

    const bench::Peer copy = bench::device_copy(2 * y.count * sizeof(float));
    y.row("softmax-online", "starters", shape, copy,
          [&] { softmax_starter::entry(x, y.got, rows, cols); });
    y.row("softmax-online", "labs", shape, copy,
          [&] { softmax_solution::entry(x, y.got, rows, cols); });
    bench::release(x);
}

static void time_layernorm(const char *shape, int rows, int cols)
{
    const bench::Output<float> y = { (size_t)rows * cols, 5e-3, 0 };
    float *const x = input(y.count, Generated<norm_reference::activation>{ rows, cols });
    float *const gain = input(cols, bench::Uniform{ -1, 1, 2 });
    float *const bias = input(cols, bench::Uniform{ -1, 1, 3 });
    norm_reference::entry(x, gain, bias, y.want, rows, cols);

    const bench::Peer copy = bench::device_copy(2 * y.count * sizeof(float));
    y.row("layernorm", "starters", shape, copy,
          [&] { norm_starter::entry(x, gain, bias, y.got, rows, cols); });
    y.row("layernorm", "labs", shape, copy,
          [&] { norm_solution::entry(x, gain, bias, y.got, rows, cols); });
    bench::release(x), bench::release(gain), bench::release(bias);
}

static void time_layer(cublasHandle_t cublas, const char *shape, int M, int N, int K)
{
    const bench::Output<float> y = { (size_t)M * N, 1e-4, 0 };
    float *const x = input(M * K, bench::Uniform{ -1, 1, 1 });
    float *const w = input(K * N, bench::Uniform{ -1, 1, 2 });
    float *const bias = input(N, bench::Uniform{ -1, 1, 3 });
    layer_reference::entry(x, w, bias, y.want, M, N, K);

    /* cuBLAS is column-major, so it is asked for the transposed product. */
    const auto multiply = [&] {
        cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &ONE, w, N, x, K, &ZERO, y.got, N);
    };
    const bench::Peer product = { "cuBLAS, the product alone", bench::seconds(multiply) };
    y.row("fused-epilogue", "starters", shape, product,
          [&] { layer_starter::entry(x, w, bias, y.got, M, N, K); });
    y.row("fused-epilogue", "labs", shape, product,
          [&] { layer_solution::entry(x, w, bias, y.got, M, N, K); });
    bench::release(x), bench::release(w), bench::release(bias);
}

static void time_attention(cublasHandle_t cublas, const char *shape, int heads, int n)
{
    using attention_solution::D;
    const bench::Output<float> O = { (size_t)heads * n * D, 3e-4, 0 };
    float *const Q = input(O.count, Generated<attention_reference::query_element>{ heads, n });
    float *const K = input(O.count, Generated<attention_reference::key_element>{ heads, n });
    float *const V = input(O.count, bench::Uniform{ -1, 1, 3 });
    attention_reference::entry(Q, K, V, O.want, heads, n);

    float *const scores = bench::array<float>((size_t)heads * n * n);
    float *const weights = bench::array<float>((size_t)heads * n * n);
    const auto in_three_steps = [&] {
        const float scale = attention_solution::SCALE;
        cublasSgemmStridedBatched(cublas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, D, &scale, K, D, n * D, Q,
                                  D, n * D, &ZERO, scores, n, n * n, heads);
        softmax_solution::entry(scores, weights, heads * n, n);
        cublasSgemmStridedBatched(cublas, CUBLAS_OP_N, CUBLAS_OP_N, D, n, n, &ONE, V, D, n * D,
                                  weights, n, n * n, &ZERO, O.got, D, n * D, heads);
    };
    const bench::Peer unfused = { "cuBLAS, with stored scores", bench::seconds(in_three_steps) };
    if (!bench::equal(O.got, O.want, O.count, O.absolute))
        bench::check(cudaErrorUnknown, "attention by cuBLAS differs from the reference");

    O.row("attention-tiled", "starters", shape, unfused,
          [&] { attention_starter::entry(Q, K, V, O.got, heads, n); });
    O.row("attention-tiled", "labs", shape, unfused,
          [&] { attention_solution::entry(Q, K, V, O.got, heads, n); });
    for (float *data : { Q, K, V, scores, weights })
        bench::release(data);
}

int main()
{
    time_softmax("16384x4096", 16384, 4096);
    time_softmax("4096x16384", 4096, 16384);
    time_softmax("2048x32768", 2048, 32768);
    time_softmax("1024x131072", 1024, 131072);
    time_layernorm("16384x4096", 16384, 4096);
    time_layernorm("131072x768", 131072, 768);

    cublasHandle_t cublas;
    if (cublasCreate(&cublas) != CUBLAS_STATUS_SUCCESS)
        bench::check(cudaErrorUnknown, "cublasCreate");
    time_layer(cublas, "8192x8192x32", 8192, 8192, 32);
    time_attention(cublas, "64x1024", 64, 1024);
    cublasDestroy(cublas);
}
