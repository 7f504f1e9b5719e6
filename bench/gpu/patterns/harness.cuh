/* Times the labs' starters and solutions on a GPU, beside a peer such as CUB, and prints one
 * tab-separated row for each: lab, file, shape, seconds, peer, peer's seconds, right or wrong.
 *
 * Include library headers first, then this file, then each lab file in a namespace of its own.
 * The lab's `solve` is then called `entry`. Macros ignore namespaces, so #undef any that a lab
 * file defines before including the next one.
 *
 *     namespace tree {
 *     #include "../../../kernels/labs/reduction-tree.cu"
 *     }
 *     const bench::Peer cub = { "CUB", bench::seconds([&] { ... }) };
 *     bench::row("reduction-tree", "kernels/labs/reduction-tree.cu", "268435456", cub,
 *                [&] { tree::entry(x, sum, n); }, [&] { return bench::equal(sum, want, 1); },
 *                [&] { bench::poison(sum, 1); });
 */
#pragma once

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <functional>
#include <vector>

#include "../../../kernels/references/random.cuh"

#define CHECK(call) bench::check((call), #call)

namespace bench {

constexpr size_t SCRATCH_BYTES = size_t(4) << 30; /* for all cudaMallocs of one call of solve */
constexpr size_t FLUSH_BYTES = size_t(256) << 20; /* several times the size of any L2 cache */
constexpr size_t MOST_RUNS = 21;
constexpr double MOST_SECONDS = 0.3; /* for all runs of one file, unless a single run is longer */
constexpr int BLOCKS = 2048, THREADS = 256;

using Action = std::function<void()>;

struct Peer {
    const char *name;
    double seconds;
};

inline void check(cudaError_t status, const char *what)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
        exit(1);
    }
}

/* Device memory that lasts until it is given to release(). */
template <class T> T *array(size_t count)
{
    T *data;
    CHECK(cudaMalloc(&data, count * sizeof(T)));
    return data;
}

inline void release(void *data)
{
    CHECK(cudaFree(data));
}

/* Sets every bit, which makes a float NaN and an int -1. */
template <class T> void poison(T *data, size_t count)
{
    CHECK(cudaMemset(data, 0xff, count * sizeof(T)));
}

template <class T> std::vector<T> download(const T *data, size_t count)
{
    std::vector<T> copy(count);
    CHECK(cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

template <class T, class Generator> __global__ void fill_kernel(T *data, size_t count, Generator at)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        data[i] = at(i);
}

/* Sets data[i] = at(i), where `at` is a struct with a __device__ operator(). */
template <class T, class Generator> void fill(T *data, size_t count, Generator at)
{
    fill_kernel<<<BLOCKS, THREADS>>>(data, count, at);
    CHECK(cudaDeviceSynchronize());
}

/* A generator of numbers from `low` up to, but not including, `high`. */
struct Uniform {
    float low, high;
    unsigned seed;
    __device__ float operator()(size_t i) const
    {
        return low + (high - low) * random_unit(seed, i);
    }
};

template <class T>
__global__ void compare_kernel(const T *got, const T *want, size_t count, double absolute,
                               double relative, int *wrong)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        if (!(fabs((double)got[i] - (double)want[i]) <= absolute + relative * fabs((double)want[i])))
            *wrong = 1;
}

/* Whether two device arrays agree, exactly by default. NaN agrees with nothing. */
template <class T>
bool equal(const T *got, const T *want, size_t count, double absolute = 0, double relative = 0)
{
    static int *const wrong = array<int>(1);
    CHECK(cudaMemset(wrong, 0, sizeof(int)));
    compare_kernel<<<BLOCKS, THREADS>>>(got, want, count, absolute, relative, wrong);
    return download(wrong, 1)[0] == 0;
}

/* A lab's allocations come from memory made beforehand, so that they are no part of its time.
 * seconds() takes all of it back before each run. */
inline size_t scratch_used;

template <class T> cudaError_t take_scratch(T **pointer, size_t bytes)
{
    static char *const scratch = array<char>(SCRATCH_BYTES);
    if (bytes > SCRATCH_BYTES - scratch_used)
        check(cudaErrorMemoryAllocation, "a lab's cudaMalloc");
    *pointer = (T *)(scratch + scratch_used);
    scratch_used += (bytes + 511) / 512 * 512;
    return cudaSuccess;
}

inline cudaError_t keep_scratch(const void *)
{
    return cudaSuccess;
}

inline double time_once(const Action &run, const Action &prepare)
{
    static char *const flush = array<char>(FLUSH_BYTES);
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    scratch_used = 0;
    if (prepare)
        prepare();
    CHECK(cudaMemsetAsync(flush, 0, FLUSH_BYTES));
    CHECK(cudaEventRecord(start));
    run();
    CHECK(cudaEventRecord(stop));
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    return milliseconds * 1e-3;
}

/* The median time of `run`, after one run to warm up. `prepare` is called before each run and is
 * not timed: it poisons the outputs, or restores an array that is updated in place. */
inline double seconds(const Action &run, const Action &prepare = nullptr)
{
    double spent = time_once(run, prepare);
    std::vector<double> times;
    do {
        times.push_back(time_once(run, prepare));
        spent += times.back();
    } while (times.size() < MOST_RUNS && spent + times.back() < MOST_SECONDS);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

/* The peer of a kernel that must read and write `bytes` in all: a copy of half as many. */
inline Peer device_copy(size_t bytes)
{
    char *const from = array<char>(bytes / 2), *const to = array<char>(bytes / 2);
    fill(from, bytes / 2, Uniform{ 0, 127, 1 });
    const double time =
        seconds([&] { CHECK(cudaMemcpyAsync(to, from, bytes / 2, cudaMemcpyDeviceToDevice)); });
    release(from);
    release(to);
    return { "device copy", time };
}

/* Times `run`, asks `is_right` about the last run's result, and prints the row. */
inline void row(const char *lab, const char *file, const char *shape, Peer peer, const Action &run,
                const std::function<bool()> &is_right, const Action &prepare = nullptr)
{
    const double time = seconds(run, prepare);
    printf("%s\t%s\t%s\t%.4e\t%s\t%.4e\t%s\n", lab, file, shape, time, peer.name, peer.seconds,
           is_right() ? "right" : "wrong");
    fflush(stdout);
}

/* An output, the right values for it, and how far it may be from them. */
template <class T> struct Output {
    size_t count;
    double absolute = 0, relative = 0;
    T *got = array<T>(count), *want = array<T>(count);

    ~Output() { release(got), release(want); }

    void row(const char *lab, const char *folder, const char *shape, Peer peer,
             const Action &run) const
    {
        char file[96];
        snprintf(file, sizeof file, "kernels/%s/%s.cu", folder, lab);
        bench::row(
            lab, file, shape, peer, run, [&] { return equal(got, want, count, absolute, relative); },
            [&] { poison(got, count); });
    }
};

} // namespace bench

#define cudaMalloc(pointer, bytes) bench::take_scratch(pointer, bytes)
#define cudaMallocAsync(pointer, bytes, stream) bench::take_scratch(pointer, bytes)
#define cudaFree(pointer) bench::keep_scratch(pointer)
#define cudaFreeAsync(pointer, stream) bench::keep_scratch(pointer)

/* A lab writes `extern "C" void solve(...)`, and C names ignore namespaces. This spends the
 * `extern "C"` on a function that nobody calls, and defines an ordinary C++ one in its place. */
#define solve(...) never_called(); void entry(__VA_ARGS__)
