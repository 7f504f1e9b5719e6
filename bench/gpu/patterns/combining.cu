/* Times the histogram, reduction, scan and compaction labs beside CUB, whose results are also the
 * ones that they must match. Each problem runs at its lab's first GPU shape, and then with only the
 * solutions at larger, ragged or skewed ones. */
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <string>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "harness.cuh"

namespace histogram_reference {
#include "../../../kernels/references/histogram.cu"
}
namespace compact_reference {
#include "../../../kernels/references/compact.cu"
}
namespace histogram_private_starter {
#include "../../../kernels/starters/histogram-private.cu"
}
namespace histogram_private_solution {
#include "../../../kernels/labs/histogram-private.cu"
}
namespace reduction_tree_starter {
#include "../../../kernels/starters/reduction-tree.cu"
}
namespace reduction_tree_solution {
#include "../../../kernels/labs/reduction-tree.cu"
}
namespace reduction_shuffle_starter {
#include "../../../kernels/starters/reduction-shuffle.cu"
}
namespace reduction_shuffle_solution {
#include "../../../kernels/labs/reduction-shuffle.cu"
}
namespace scan_block_starter {
#include "../../../kernels/starters/scan-block.cu"
}
namespace scan_block_solution {
#include "../../../kernels/labs/scan-block.cu"
}
namespace scan_device_starter {
#include "../../../kernels/starters/scan-device.cu"
}
namespace scan_device_solution {
#include "../../../kernels/labs/scan-device.cu"
}
namespace scan_single_pass_starter {
#include "../../../kernels/starters/scan-single-pass.cu"
}
namespace scan_single_pass_solution {
#include "../../../kernels/labs/scan-single-pass.cu"
}
namespace compact_starter {
#include "../../../kernels/starters/compact.cu"
}
namespace compact_solution {
#include "../../../kernels/labs/compact.cu"
}

constexpr int LARGEST = 1 << 28;
constexpr size_t CUB_BYTES = 64 << 20;

struct Buffers {
    int *in, *out, *want, *count, *want_count;
    void *cub;
};

template <class Entry> struct Lab {
    const char *id;
    Entry *starter, *solution;
};

enum Files { SOLUTIONS, STARTERS_TOO };

/* Prints the rows of one problem's labs. `call` runs the function that it is given. */
template <class Entry, class Call>
static void rows(const std::vector<Lab<Entry>> &labs, Files files, const std::string &shape,
                 bench::Peer peer, Call call, const std::function<bool()> &is_right,
                 const bench::Action &prepare)
{
    for (const Lab<Entry> &lab : labs) {
        const auto row = [&](const std::string &folder, Entry *entry) {
            bench::row(lab.id, (folder + lab.id + ".cu").c_str(), shape.c_str(), peer,
                       [&] { call(entry); }, is_right, prepare);
        };
        if (files == STARTERS_TOO)
            row("kernels/starters/", lab.starter);
        row("kernels/labs/", lab.solution);
    }
}

static std::string shape(int first, int second)
{
    return std::to_string(first) + "x" + std::to_string(second);
}

struct SkewedByte {
    int skew;
    __device__ unsigned char operator()(size_t i) const
    {
        return histogram_reference::skewed_byte(i, 0, skew, 77);
    }
};

struct MixedValue {
    int percent;
    __device__ int operator()(size_t i) const
    {
        return compact_reference::mixed_value(i, 0, percent, 77);
    }
};

struct IsPositive {
    __device__ bool operator()(int value) const
    {
        return value > 0;
    }
};

struct RowOf {
    int cols;
    __host__ __device__ int operator()(int i) const
    {
        return i / cols;
    }
};

static void time_histogram(const Buffers &b, int n, int skew, Files files)
{
    unsigned char *const data = (unsigned char *)b.in;
    unsigned *const bins = (unsigned *)b.out, *const want = (unsigned *)b.want;
    bench::fill(data, n, SkewedByte{ skew });
    size_t bytes = CUB_BYTES;
    const double cub = bench::seconds([&] {
        CHECK(cub::DeviceHistogram::HistogramEven(b.cub, bytes, data, want, 257, 0, 256, n));
    });
    rows<void(const unsigned char *, unsigned *, int)>(
        { { "histogram-private", histogram_private_starter::entry,
            histogram_private_solution::entry } },
        files, shape(n, skew), { "CUB", cub }, [&](auto entry) { entry(data, bins, n); },
        [&] { return bench::equal(bins, want, 256); }, [&] { bench::poison(bins, 256); });
}

static void time_reduction(const Buffers &b, int n, Files files)
{
    bench::fill(b.in, n, bench::Uniform{ -1000, 1000, 1 });
    size_t bytes = CUB_BYTES;
    const double cub =
        bench::seconds([&] { CHECK(cub::DeviceReduce::Sum(b.cub, bytes, b.in, b.want, n)); });
    rows<void(const int *, int *, int)>(
        { { "reduction-tree", reduction_tree_starter::entry, reduction_tree_solution::entry },
          { "reduction-shuffle", reduction_shuffle_starter::entry,
            reduction_shuffle_solution::entry } },
        files, std::to_string(n), { "CUB", cub }, [&](auto entry) { entry(b.in, b.out, n); },
        [&] { return bench::equal(b.out, b.want, 1); }, [&] { bench::poison(b.out, 1); });
}

/* CUB's scan by key gives the right answer. It solves a harder problem, so the peer is a copy. */
static void time_row_scan(const Buffers &b, int height, int cols, Files files)
{
    const int n = height * cols;
    bench::fill(b.in, n, bench::Uniform{ -1000, 1000, 2 });
    size_t bytes = CUB_BYTES;
    const auto keys =
        thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowOf{ cols });
    CHECK(cub::DeviceScan::InclusiveSumByKey(b.cub, bytes, keys, b.in, b.want, n));
    rows<void(const int *, int *, int, int)>(
        { { "scan-block", scan_block_starter::entry, scan_block_solution::entry } }, files,
        shape(height, cols), bench::device_copy(2 * sizeof(int) * n),
        [&](auto entry) { entry(b.in, b.out, height, cols); },
        [&] { return bench::equal(b.out, b.want, n); }, [&] { bench::poison(b.out, n); });
}

static void time_scan(const Buffers &b, int n, Files files)
{
    bench::fill(b.in, n, bench::Uniform{ -1000, 1000, 3 });
    size_t bytes = CUB_BYTES;
    const double cub = bench::seconds(
        [&] { CHECK(cub::DeviceScan::InclusiveSum(b.cub, bytes, b.in, b.want, n)); });
    rows<void(const int *, int *, int)>(
        { { "scan-device", scan_device_starter::entry, scan_device_solution::entry },
          { "scan-single-pass", scan_single_pass_starter::entry,
            scan_single_pass_solution::entry } },
        files, std::to_string(n), { "CUB", cub }, [&](auto entry) { entry(b.in, b.out, n); },
        [&] { return bench::equal(b.out, b.want, n); }, [&] { bench::poison(b.out, n); });
}

static void time_compaction(const Buffers &b, int n, int percent, Files files)
{
    bench::fill(b.in, n, MixedValue{ percent });
    size_t bytes = CUB_BYTES;
    const double cub = bench::seconds([&] {
        CHECK(cub::DeviceSelect::If(b.cub, bytes, b.in, b.want, b.want_count, n, IsPositive{}));
    });
    const int kept = bench::download(b.want_count, 1)[0];
    rows<void(const int *, int *, int *, int)>(
        { { "compact", compact_starter::entry, compact_solution::entry } }, files,
        shape(n, percent), { "CUB", cub }, [&](auto entry) { entry(b.in, b.out, b.count, n); },
        [&] { return bench::equal(b.count, b.want_count, 1) && bench::equal(b.out, b.want, kept); },
        [&] {
            bench::poison(b.out, n);
            bench::poison(b.count, 1);
        });
}

int main()
{
    const Buffers b = { bench::array<int>(LARGEST), bench::array<int>(LARGEST),
                        bench::array<int>(LARGEST), bench::array<int>(1),
                        bench::array<int>(1),       bench::array<char>(CUB_BYTES) };
    const int timed = 1 << 26, ragged = 100000007;

    time_histogram(b, LARGEST, 1, STARTERS_TOO);
    time_histogram(b, LARGEST, 90, STARTERS_TOO);
    time_histogram(b, LARGEST, 50, SOLUTIONS);
    time_histogram(b, LARGEST, 100, SOLUTIONS);
    time_histogram(b, ragged, 1, SOLUTIONS);

    time_reduction(b, timed, STARTERS_TOO);
    time_reduction(b, LARGEST, SOLUTIONS);
    time_reduction(b, ragged, SOLUTIONS);

    time_row_scan(b, 16384, 4096, STARTERS_TOO);
    time_row_scan(b, 10007, 5003, SOLUTIONS);

    time_scan(b, timed, STARTERS_TOO);
    time_scan(b, LARGEST, SOLUTIONS);
    time_scan(b, ragged, SOLUTIONS);

    time_compaction(b, timed, 50, STARTERS_TOO);
    for (const int percent : { 5, 50, 95 })
        time_compaction(b, LARGEST, percent, SOLUTIONS);
    time_compaction(b, ragged, 50, SOLUTIONS);
}
