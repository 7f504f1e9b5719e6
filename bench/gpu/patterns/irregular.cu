/* Times the sort, the sparse products and the search of the unit "Irregular work". The sort stands
 * beside CUB's, and the products beside cuSPARSE's in CSR form. The toolkit has no breadth-first
 * search, so that stands beside a copy of its levels. Link with -lcusparse. */

#include <cub/device/device_radix_sort.cuh>
#include <cusparse.h>

#include "harness.cuh"

#include "../../../kernels/references/uneven.cuh"

namespace sort_reference {
#include "../../../kernels/references/radix-sort.cu"
}
namespace sort_starter {
#include "../../../kernels/starters/radix-sort.cu"
}
namespace sort_solution {
#include "../../../kernels/labs/radix-sort.cu"
}
#undef PER_THREAD
namespace csr_reference {
#include "../../../kernels/references/spmv-csr.cu"
}
namespace csr_starter {
#include "../../../kernels/starters/spmv-csr.cu"
}
namespace csr_solution {
#include "../../../kernels/labs/spmv-csr.cu"
}
#undef LANES
#undef BLOCK
namespace ell_reference {
#include "../../../kernels/references/spmv-ell.cu"
}
namespace ell_starter {
#include "../../../kernels/starters/spmv-ell.cu"
}
namespace ell_solution {
#include "../../../kernels/labs/spmv-ell.cu"
}
namespace bfs_reference {
#include "../../../kernels/references/bfs-frontier.cu"
}
namespace bfs_starter {
#include "../../../kernels/starters/bfs-frontier.cu"
}
namespace bfs_solution {
#include "../../../kernels/labs/bfs-frontier.cu"
}

#define CHECK_SPARSE(call) \
    bench::check((call) == CUSPARSE_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown, #call)

template <class T, auto AT, class... Sizes>
__global__ void generate_kernel(T *data, size_t count, Sizes... sizes)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        data[i] = AT(i, sizes..., 1);
}

/* An array from one of a lab's generators, for a shape of these sizes. */
template <class T, auto AT, class... Sizes> static T *generated(size_t count, Sizes... sizes)
{
    T *const data = bench::array<T>(count);
    generate_kernel<T, AT><<<(count + 255) / 256, 256>>>(data, count, sizes...);
    return data;
}

static float *uniform(size_t count, unsigned seed)
{
    float *const data = bench::array<float>(count);
    bench::fill(data, count, bench::Uniform{ -1, 1, seed });
    return data;
}

struct Csr {
    int rows, entries;
    int *row_start, *column;
    float *value;

    ~Csr() { bench::release(row_start), bench::release(column), bench::release(value); }
};

/* Times y = A * (A * ... x) with `steps` products, for a square matrix. */
static bench::Peer cusparse_products(const Csr &a, float *x, float *y, int steps)
{
    const float one = 1.0f, zero = 0.0f;
    float *const spare = bench::array<float>(a.rows);
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t first, results[2];
    CHECK_SPARSE(cusparseCreate(&handle));
    CHECK_SPARSE(cusparseCreateCsr(&matrix, a.rows, a.rows, a.entries, a.row_start, a.column,
                                   a.value, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    CHECK_SPARSE(cusparseCreateDnVec(&first, a.rows, x, CUDA_R_32F));
    CHECK_SPARSE(cusparseCreateDnVec(&results[0], a.rows, spare, CUDA_R_32F));
    CHECK_SPARSE(cusparseCreateDnVec(&results[1], a.rows, y, CUDA_R_32F));

    size_t bytes;
    CHECK_SPARSE(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix,
                                         first, &zero, results[1], CUDA_R_32F,
                                         CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    char *const workspace = bench::array<char>(bytes + 1);
    const double time = bench::seconds([&] {
        for (int left = steps; left > 0; left--)
            CHECK_SPARSE(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix,
                                      left == steps ? first : results[(left + 1) % 2], &zero,
                                      results[left % 2], CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                                      workspace));
    });

    for (cusparseDnVecDescr_t vector : { first, results[0], results[1] })
        cusparseDestroyDnVec(vector);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(handle);
    bench::release(workspace), bench::release(spare);
    return { "cuSPARSE", time };
}

static void time_sort(const char *shape, int n)
{
    const bench::Output<unsigned> out = { (size_t)n };
    unsigned *const in = generated<unsigned, sort_reference::random_key>(n, n);

    size_t bytes;
    CHECK(cub::DeviceRadixSort::SortKeys(nullptr, bytes, in, out.want, n));
    char *const workspace = bench::array<char>(bytes);
    const auto sort = [&] { cub::DeviceRadixSort::SortKeys(workspace, bytes, in, out.want, n); };
    const bench::Peer cub = { "CUB", bench::seconds(sort) };

    out.row("radix-sort", "starters", shape, cub, [&] { sort_starter::entry(in, out.got, n); });
    out.row("radix-sort", "labs", shape, cub, [&] { sort_solution::entry(in, out.got, n); });
    bench::release(in), bench::release(workspace);
}

static void time_csr(const char *shape, int rows, int entries)
{
    const bench::Output<float> y = { (size_t)rows, 1e-3 };
    const Csr a = { rows, entries,
                    generated<int, csr_reference::start_of_row>(rows + 1, rows, rows, entries),
                    generated<int, csr_reference::column_of_entry>(entries, rows, rows, entries),
                    uniform(entries, 2) };
    float *const x = uniform(rows, 3);
    const auto call = [&](auto entry, float *to) {
        entry(a.row_start, a.column, a.value, x, to, rows, rows, entries);
    };
    call(csr_reference::entry, y.want);

    const bench::Peer peer = cusparse_products(a, x, y.got, 1);
    y.row("spmv-csr", "starters", shape, peer, [&] { call(csr_starter::entry, y.got); });
    y.row("spmv-csr", "labs", shape, peer, [&] { call(csr_solution::entry, y.got); });
    bench::release(x);
}

static void time_ell(const char *shape, int rows, int width, int steps)
{
    const int entries = rows * (width - (width + 7) / 8);
    const bench::Output<float> y = { (size_t)rows, 1e-3 };
    const Csr a = { rows, entries,
                    generated<int, ell_reference::start_of_row>(rows + 1, rows, width, steps),
                    generated<int, ell_reference::column_of_entry>(entries, rows, width, steps),
                    generated<float, ell_reference::value_of_entry>(entries, rows, width, steps) };
    float *const x = uniform(rows, 3);
    const auto call = [&](auto entry, float *to) {
        entry(a.row_start, a.column, a.value, x, to, rows, width, steps);
    };
    call(ell_reference::entry, y.want);

    const bench::Peer peer = cusparse_products(a, x, y.got, steps);
    y.row("spmv-ell", "starters", shape, peer, [&] { call(ell_starter::entry, y.got); });
    y.row("spmv-ell", "labs", shape, peer, [&] { call(ell_solution::entry, y.got); });
    bench::release(x);
}

static void time_search(const char *shape, int vertices, int degree, int reach, int depth)
{
    const int edges = vertices * degree;
    const bench::Output<int> level = { (size_t)vertices };
    int *const edge_start =
        generated<int, bfs_reference::first_edge>(vertices + 1, vertices, degree, reach, depth);
    int *const target =
        generated<int, bfs_reference::edge_target>(edges, vertices, degree, reach, depth);
    const auto call = [&](auto entry, int *to) {
        entry(edge_start, target, to, vertices, edges, vertices / 3, depth);
    };
    call(bfs_reference::entry, level.want);

    const bench::Peer copy = bench::device_copy(2 * sizeof(int) * vertices);
    level.row("bfs-frontier", "starters", shape, copy, [&] { call(bfs_starter::entry, level.got); });
    level.row("bfs-frontier", "labs", shape, copy, [&] { call(bfs_solution::entry, level.got); });
    bench::release(edge_start), bench::release(target);
}

int main()
{
    time_sort("134217728", 134217728);
    time_csr("524288x524288x33554432", 524288, 33554432);
    time_ell("2097152x64x16", 2097152, 64, 16);
    time_search("33554432x4x1024x32", 33554432, 4, 1024, 32);
}
