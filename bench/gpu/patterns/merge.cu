/* Times the merge lab beside cub::DeviceMerge, and checks each result against CUB's. */
#include <cub/device/device_merge.cuh>

#include "harness.cuh"

namespace merge_reference {
#include "../../../kernels/references/merge.cu"
}
namespace merge_starter {
#include "../../../kernels/starters/merge.cu"
}
namespace merge_solution {
#include "../../../kernels/labs/merge.cu"
}

using Merge = void(const int *, const int *, int *, int, int);

constexpr int LENGTH = 1 << 25; /* of each input */

struct Sorted {
    bool is_b;
    __device__ int operator()(size_t i) const
    {
        using namespace merge_reference;
        return is_b ? sorted_b(i, LENGTH, LENGTH, MIXED, 1) : sorted_a(i, LENGTH, LENGTH, MIXED, 1);
    }
};

static void time_merge(const std::vector<std::pair<const char *, Merge *>> &files)
{
    int *const a = bench::array<int>(LENGTH), *const b = bench::array<int>(LENGTH);
    int *const c = bench::array<int>(2 * LENGTH), *const want = bench::array<int>(2 * LENGTH);
    bench::fill(a, LENGTH, Sorted{ false });
    bench::fill(b, LENGTH, Sorted{ true });

    size_t bytes = 0;
    const auto merge_by_cub = [&](char *scratch) {
        CHECK(cub::DeviceMerge::MergeKeys(scratch, bytes, a, LENGTH, b, LENGTH, want));
    };
    merge_by_cub(nullptr); /* only sets `bytes` */
    char *const scratch = bench::array<char>(bytes);
    const bench::Peer cub = { "CUB", bench::seconds([&] { merge_by_cub(scratch); }) };
    for (const auto &file : files)
        bench::row(
            "merge", file.first, "33554432x33554432x1", cub,
            [&] { file.second(a, b, c, LENGTH, LENGTH); },
            [&] { return bench::equal(c, want, 2 * LENGTH); },
            [&] { bench::poison(c, 2 * LENGTH); });
}

int main()
{
    time_merge({ { "kernels/starters/merge.cu", merge_starter::entry },
                 { "kernels/labs/merge.cu", merge_solution::entry } });
}
