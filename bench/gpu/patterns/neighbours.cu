/* Times the labs of the unit "Neighbours" beside a device copy of the bytes that they must move,
 * and checks each result against the lab's reference. */
#include "harness.cuh"

namespace constant_reference {
#include "../../../kernels/references/conv-constant.cu"
}
namespace constant_starter {
#include "../../../kernels/starters/conv-constant.cu"
}
namespace constant_solution {
#include "../../../kernels/labs/conv-constant.cu"
}
namespace tiled_reference {
#include "../../../kernels/references/conv-tiled.cu"
}
namespace tiled_starter {
#include "../../../kernels/starters/conv-tiled.cu"
}
namespace tiled_solution {
#include "../../../kernels/labs/conv-tiled.cu"
}
namespace stencil_reference {
#include "../../../kernels/references/stencil-coarsened.cu"
}
namespace stencil_starter {
#include "../../../kernels/starters/stencil-coarsened.cu"
}
namespace stencil_solution {
#include "../../../kernels/labs/stencil-coarsened.cu"
}

using Convolution = void(const float *, const float *, float *, int, int);
using Stencil = void(const float *, float *, int, int, int);

/* `border` is the number of pixels that the input has beyond the output, on each side. */
static void time_convolution(const char *lab, int border, Convolution *reference,
                             const std::vector<std::pair<const char *, Convolution *>> &files)
{
    const int side = 8192, taps = 49;
    const size_t inputs = size_t(side + 2 * border) * (side + 2 * border);
    const size_t outputs = size_t(side) * side;
    float *const in = bench::array<float>(inputs), *const filter = bench::array<float>(taps);
    float *const out = bench::array<float>(outputs), *const want = bench::array<float>(outputs);
    bench::fill(in, inputs, bench::Uniform{ -1, 1, 1 });
    bench::fill(filter, taps, bench::Uniform{ -1, 1, 2 });
    reference(in, filter, want, side, side);

    const bench::Peer copy = bench::device_copy((inputs + outputs) * sizeof(float));
    for (const auto &file : files)
        bench::row(
            lab, file.first, "8192x8192", copy, [&] { file.second(in, filter, out, side, side); },
            [&] { return bench::equal(out, want, outputs, 1e-4); },
            [&] { bench::poison(out, outputs); });
    for (float *array : { in, filter, out, want })
        bench::release(array);
}

static void time_stencil(const std::vector<std::pair<const char *, Stencil *>> &files)
{
    const int side = 512;
    const size_t points = size_t(side) * side * side;
    float *const in = bench::array<float>(points);
    float *const out = bench::array<float>(points), *const want = bench::array<float>(points);
    bench::fill(in, points, bench::Uniform{ -1, 1, 1 });
    stencil_reference::entry(in, want, side, side, side);

    const bench::Peer copy = bench::device_copy(2 * points * sizeof(float));
    for (const auto &file : files)
        bench::row(
            "stencil-coarsened", file.first, "512x512x512", copy,
            [&] { file.second(in, out, side, side, side); },
            [&] { return bench::equal(out, want, points, 1e-5); },
            [&] { bench::poison(out, points); });
    for (float *array : { in, out, want })
        bench::release(array);
}

int main()
{
    time_convolution("conv-constant", 3, constant_reference::entry,
                     { { "kernels/starters/conv-constant.cu", constant_starter::entry },
                       { "kernels/labs/conv-constant.cu", constant_solution::entry } });
    time_convolution("conv-tiled", 0, tiled_reference::entry,
                     { { "kernels/starters/conv-tiled.cu", tiled_starter::entry },
                       { "kernels/labs/conv-tiled.cu", tiled_solution::entry } });
    time_stencil({ { "kernels/starters/stencil-coarsened.cu", stencil_starter::entry },
                   { "kernels/labs/stencil-coarsened.cu", stencil_solution::entry } });
}
