/* Times the labs of the unit "The host". The peer of a lab that uses the link is the copies that it
 * cannot do without. Managed arrays are timed with their pages already on the device. */
#include "harness.cuh"

namespace copy_starter {
#include "../../../kernels/starters/host-copy.cu"
}
namespace copy_solution {
#include "../../../kernels/labs/host-copy.cu"
}
namespace managed_starter {
#include "../../../kernels/starters/host-managed.cu"
}
namespace managed_solution {
#include "../../../kernels/labs/host-managed.cu"
}
namespace streams_starter {
#include "../../../kernels/starters/host-streams.cu"
}
namespace streams_solution {
#include "../../../kernels/labs/host-streams.cu"
}

constexpr int N = 33554432;
constexpr size_t BYTES = N * sizeof(float);
constexpr const char *SHAPE = "33554432";

/* Fills memory of any kind with random numbers. */
static void fill_any(float *data, float low, float high, unsigned seed)
{
    float *const made = bench::array<float>(N);
    bench::fill(made, N, bench::Uniform{ low, high, seed });
    CHECK(cudaMemcpy(data, made, BYTES, cudaMemcpyDefault));
    bench::release(made);
}

template <class Expected> static bool all_near(const float *got, Expected expected, double within)
{
    for (int i = 0; i < N; i++)
        if (!(fabs(got[i] - expected(i)) <= within))
            return false;
    return true;
}

static void time_copy()
{
    std::vector<float> a(N), b(N), c(N);
    fill_any(a.data(), -1, 1, 1);
    fill_any(b.data(), -1, 1, 2);
    float *const device = bench::array<float>(N);
    const auto copies = [&] {
        CHECK(cudaMemcpy(device, a.data(), BYTES, cudaMemcpyHostToDevice));
        CHECK(cudaMemcpy(device, b.data(), BYTES, cudaMemcpyHostToDevice));
        CHECK(cudaMemcpy(c.data(), device, BYTES, cudaMemcpyDeviceToHost));
    };
    const bench::Peer peer = { "three pageable copies", bench::seconds(copies) };
    const auto row = [&](const char *file, auto entry) {
        std::fill(c.begin(), c.end(), NAN);
        bench::row("host-copy", file, SHAPE, peer, [&] { entry(a.data(), b.data(), c.data(), N); }, [&] {
            return all_near(c.data(), [&](int i) { return (a[i] - b[i]) * (a[i] - b[i]); }, 1e-5);
        });
    };
    row("kernels/starters/host-copy.cu", copy_starter::entry);
    row("kernels/labs/host-copy.cu", copy_solution::entry);
    bench::release(device);
}

static void time_managed()
{
    std::vector<float> input(N);
    fill_any(input.data(), 0, 4, 3);
    double total = 0;
    for (const float value : input)
        total += value;
    float *x, *y, mean;
    CHECK(cudaMallocManaged(&x, BYTES));
    CHECK(cudaMallocManaged(&y, BYTES));
    bench::fill(x, N, bench::Uniform{ 0, 4, 3 });
    const bench::Peer peer = bench::device_copy(3 * BYTES);
    const auto row = [&](const char *file, auto entry) {
        mean = NAN;
        bench::fill(y, N, bench::Uniform{ 100, 200, 4 }); /* a kernel, so that y is on the device */
        bench::row("host-managed", file, SHAPE, peer, [&] { entry(x, y, &mean, N); }, [&] {
            return fabs(mean - total / N) <= 1e-4 &&
                   all_near(bench::download(y, N).data(), [&](int i) { return input[i] - total / N; }, 1e-4);
        });
    };
    row("kernels/starters/host-managed.cu", managed_starter::entry);
    row("kernels/labs/host-managed.cu", managed_solution::entry);
    bench::release(x);
    bench::release(y);
}

static void time_streams()
{
    float *x, *y;
    CHECK(cudaMallocHost(&x, BYTES));
    CHECK(cudaMallocHost(&y, BYTES));
    fill_any(x, -4, 4, 5);
    float *const device = bench::array<float>(N);
    const auto copy = [&] { CHECK(cudaMemcpy(device, x, BYTES, cudaMemcpyHostToDevice)); };
    const bench::Peer peer = { "one pinned copy", bench::seconds(copy) };
    const auto row = [&](const char *file, auto entry) {
        std::fill(y, y + N, NAN);
        bench::row("host-streams", file, SHAPE, peer, [&] { entry(x, y, N); },
                   [&] { return all_near(y, [&](int i) { return x[i] / (1 + fabsf(x[i])); }, 1e-6); });
    };
    row("kernels/starters/host-streams.cu", streams_starter::entry);
    row("kernels/labs/host-streams.cu", streams_solution::entry);
    bench::release(device);
    CHECK(cudaFreeHost(x));
    CHECK(cudaFreeHost(y));
}

int main()
{
    time_copy();
    time_managed();
    time_streams();
}
