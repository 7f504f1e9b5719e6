/* Times the labs of the unit "Warps at work" beside a device copy of the bytes that they must move,
 * and checks each result against the lab's reference. Compile it with -Ikernels/include. */
#include "harness.cuh"

#include "../../../kernels/include/hashes.cuh"

namespace regroup_reference {
#include "../../../kernels/references/regroup-divergence.cu"
}
namespace regroup_starter {
#include "../../../kernels/starters/regroup-divergence.cu"
}
namespace regroup_solution {
#include "../../../kernels/labs/regroup-divergence.cu"
}
namespace occupancy_reference {
#include "../../../kernels/references/raise-occupancy.cu"
}
namespace occupancy_starter {
#include "../../../kernels/starters/raise-occupancy.cu"
}
namespace occupancy_solution {
#include "../../../kernels/labs/raise-occupancy.cu"
}
namespace latency_reference {
#include "../../../kernels/references/hide-latency.cu"
}
namespace latency_starter {
#include "../../../kernels/starters/hide-latency.cu"
#include "../../../kernels/launchers/hide-latency.cu"
}
namespace latency_solution {
#include "../../../kernels/labs/hide-latency.cu"
#include "../../../kernels/launchers/hide-latency.cu"
}

using Hashing = void(const unsigned *, unsigned *, int);
using Separation = void(const float *, float *, int, int);
using Update = void(float, const float *, float *, int);

struct HalfOddKeys {
    __device__ unsigned operator()(size_t i) const
    {
        return regroup_reference::mixed_key(i, 0, 50, 1);
    }
};

static void time_regrouping(const std::vector<std::pair<const char *, Hashing *>> &files)
{
    const int n = 1 << 26;
    unsigned *const keys = bench::array<unsigned>(n);
    unsigned *const hashes = bench::array<unsigned>(n), *const want = bench::array<unsigned>(n);
    bench::fill(keys, n, HalfOddKeys{});
    regroup_reference::entry(keys, want, n);

    const bench::Peer copy = bench::device_copy(2 * sizeof(unsigned) * n);
    for (const auto &file : files)
        bench::row(
            "regroup-divergence", file.first, "67108864x50", copy,
            [&] { file.second(keys, hashes, n); }, [&] { return bench::equal(hashes, want, n); },
            [&] { bench::poison(hashes, n); });
    for (unsigned *array : { keys, hashes, want })
        bench::release(array);
}

static void time_occupancy(const std::vector<std::pair<const char *, Separation *>> &files)
{
    const int rows = 131072, width = 256;
    const size_t count = size_t(3) * rows * width;
    float *const in = bench::array<float>(count);
    float *const out = bench::array<float>(count), *const want = bench::array<float>(count);
    bench::fill(in, count, bench::Uniform{ -1, 1, 1 });
    occupancy_reference::entry(in, want, rows, width);

    const bench::Peer copy = bench::device_copy(2 * sizeof(float) * count);
    for (const auto &file : files)
        bench::row(
            "raise-occupancy", file.first, "131072x256", copy,
            [&] { file.second(in, out, rows, width); },
            [&] { return bench::equal(out, want, count); }, [&] { bench::poison(out, count); });
    for (float *array : { in, out, want })
        bench::release(array);
}

static void time_latency(const std::vector<std::pair<const char *, Update *>> &files)
{
    const int n = 1 << 26;
    const bench::Uniform first_y = { -1, 1, 2 };
    float *const x = bench::array<float>(n);
    float *const y = bench::array<float>(n), *const want = bench::array<float>(n);
    bench::fill(x, n, bench::Uniform{ -1, 1, 1 });
    bench::fill(want, n, first_y);
    latency_reference::entry(1.5f, x, want, n);

    const bench::Peer copy = bench::device_copy(3 * sizeof(float) * n);
    for (const auto &file : files)
        bench::row(
            "hide-latency", file.first, "67108864", copy, [&] { file.second(1.5f, x, y, n); },
            [&] { return bench::equal(y, want, n, 1e-6); }, [&] { bench::fill(y, n, first_y); });
    for (float *array : { x, y, want })
        bench::release(array);
}

int main()
{
    time_regrouping({ { "kernels/starters/regroup-divergence.cu", regroup_starter::entry },
                      { "kernels/labs/regroup-divergence.cu", regroup_solution::entry } });
    time_occupancy({ { "kernels/starters/raise-occupancy.cu", occupancy_starter::entry },
                     { "kernels/labs/raise-occupancy.cu", occupancy_solution::entry } });
    time_latency({ { "kernels/starters/hide-latency.cu", latency_starter::entry },
                   { "kernels/labs/hide-latency.cu", latency_solution::entry } });
}
