/* The counters of atomics, waits, launches and copies, against values worked out by hand. */
#include "tests/unit/suites.h"

#include "tests/unit/kernel_run.h"

#define COUNTER(name) #name, offsetof(SimtCounters, name)

typedef struct {
    const char *name;
    size_t offset;
    uint64_t value;
    const char *source;
} Count;

static void check_count(const Count *count, RuntimeMemory memory)
{
    g_auto(KernelRun) run =
        kernel_run_with(count->source, (KernelArrays){ .memory = memory }, NULL);
    const SimtCounters counters = simt_run_counters(run.run);
    const uint64_t value = G_STRUCT_MEMBER(uint64_t, &counters, count->offset);
    g_autofree char *findings = kernel_run_findings(&run);
    ck_assert_str_eq(findings, "");
    ck_assert_msg(value == count->value, "%s is %u, not %u", count->name, (unsigned)value,
                  (unsigned)count->value);
}

#define CLEARED SOLVE "cudaMemset(out, 0, 1024); "
#define TWO_LAUNCHES                                                                               \
    KERNEL "atomicAdd(&out[t % 4], t); }" CLEARED "k<<<3, 64>>>(out, in); k<<<1, 10>>>(out, in); " \
           "}"
#define SHARED_BINS                                                                               \
    KERNEL "__shared__ int s[8]; if (t < 8) s[t] = 0; __syncthreads(); atomicAdd(&s[t % 8], t); " \
           "__syncthreads(); out[t] = s[t % 8]; }" SOLVE "k<<<1, 40>>>(out, in); }"
#define ONE_WARP(body) KERNEL body " }" SOLVE "k<<<1, 32>>>(out, in); }"
#define STEPS(launches)                                                                  \
    KERNEL "out[t] = in[t]; } __global__ void add(int *out, const int *p) { "            \
           "out[threadIdx.x] += p[threadIdx.x] + 1; }" CLEARED "int *p; cudaMalloc(&p, " \
           "128); " launches "cudaFree(p); }"
#define PREPARE "k<<<1, 32>>>(p, in); "
#define STEP "add<<<1, 32>>>(out, p); "

static const Count kernel_counts[] = {
    { COUNTER(launches), 2, TWO_LAUNCHES },
    { COUNTER(launches), 1,
      KERNEL "out[t] = t; }" SOLVE "for (int i = 0; i < 9; i++) k<<<1, 32>>>(out, in); }" },
    { COUNTER(grid_threads), 3 * 64 + 10, TWO_LAUNCHES },
    { COUNTER(global_atomics), 3 * 64 + 10, TWO_LAUNCHES },
    { COUNTER(global_atomics), 0, SHARED_BINS },
    { COUNTER(global_atomic_conflicts), 6 * (32 - 4) + (10 - 4), TWO_LAUNCHES },
    { COUNTER(shared_atomic_conflicts), 0, TWO_LAUNCHES },
    { COUNTER(shared_atomic_conflicts), (32 - 8) + (8 - 8), SHARED_BINS },
    { COUNTER(busiest_address_atomics), 3 * 64 / 4 + 3, TWO_LAUNCHES },
    { COUNTER(busiest_address_atomics), 0, SHARED_BINS },
    { COUNTER(constant_load_bytes), 2 * 32 * 4,
      "__constant__ int c[32];" ONE_WARP("out[t] = c[t] + c[5];") },
    { COUNTER(broadcast_load_bytes), 32 * 4, ONE_WARP("out[t] = in[5] + in[t] + in[t / 16];") },
    { COUNTER(broadcast_load_bytes), 32 * 4,
      ONE_WARP("__shared__ int s[32]; s[t] = in[t]; __syncthreads(); out[t] = s[3] + s[31 - t];") },
    { COUNTER(broadcast_load_bytes), 0, ONE_WARP("if (t == 0) out[0] = in[5];") },
    { COUNTER(broadcast_load_bytes), 0, "__constant__ int c[32];" ONE_WARP("out[t] = c[5];") },
    { COUNTER(busiest_block_write_bytes), 64 * 4,
      KERNEL "if (blockIdx.x == 1 || t < 9) out[64 * blockIdx.x + t] = t; }" SOLVE
             "k<<<3, 64>>>(out, in); }" },
    { COUNTER(busiest_block_write_bytes), (64 + 10) * 4, TWO_LAUNCHES },
    { COUNTER(local_load_bytes), 32 * 4,
      ONE_WARP("int a[8]; for (int i = 0; i < 8; i++) a[i] = t * i; out[t] = a[in[t] % 8];") },
    { COUNTER(shuffles), 2 * 5,
      KERNEL
      "int x = t; for (int d = 16; d; d /= 2) x += __shfl_xor_sync(~0u, x, d); out[t] = x; }" SOLVE
      "k<<<1, 64>>>(out, in); }" },
    { COUNTER(unfreed_bytes), 100 + 20 + 3,
      SOLVE "void *p; cudaMalloc(&p, 100); cudaMallocHost(&p, 20); cudaMallocManaged(&p, 3); "
            "cudaMalloc(&p, 4000); cudaFree(p); }" },
    { COUNTER(kernel_host_bytes), 0, ONE_WARP("out[t] = in[t];") },
    { COUNTER(wanted_read_bytes), 4 + 32 * 4 + 2 * 4,
      ONE_WARP("out[t] = in[5] + in[t] + in[t / 16];") },
    { COUNTER(wanted_read_bytes), 4 * 4, ONE_WARP("out[t] = in[t % 4 * 50];") },
    { COUNTER(wanted_read_bytes), 0, TWO_LAUNCHES },
    { COUNTER(redone_load_sectors), 4 * 4,
      STEPS("for (int i = 0; i < 5; i++) { " PREPARE STEP "}") },
    { COUNTER(redone_load_sectors), 0, STEPS(PREPARE "for (int i = 0; i < 5; i++) " STEP) },
    { COUNTER(redone_load_sectors), 0, STEPS("for (int i = 0; i < 5; i++) " PREPARE STEP STEP) },
};

START_TEST(a_kernel_is_counted)
{
    check_count(&kernel_counts[_i], RUNTIME_DEVICE);
}
END_TEST

/* `n` is 256, which the compiler cannot know. */
#define WITH(qualifier, body)                                         \
    "__global__ void k(int *" qualifier " out, const int *" qualifier \
    " in, int n) { int t = threadIdx.x; " body " }" SOLVE             \
    "cudaMemset(out, 0, 1024); k<<<1, 32>>>(out, in, 256); }"
#define PLAIN(body) WITH("", body)
#define FOUR_TIMES "\n#pragma unroll\nfor (int j = 0; j < 4; j++) "
#define WAITS COUNTER(load_waits)

static const Count waits[] = {
    { WAITS, 0, PLAIN("out[t] = t;") },
    { WAITS, 1, PLAIN("out[t] = in[t] + in[t + 32] + in[t + 64];") },
    { WAITS, 3, PLAIN("out[t] = in[in[in[t]]];") },
    { WAITS, 2, PLAIN("out[t] = in[in[t]] * in[in[t + 32]] + in[t + 64];") },
    { WAITS, 2, PLAIN("out[t] = in[t] > 3 ? in[t + 32] : 7;") },
    { WAITS, 1, PLAIN("out[t] = in[t] > 99 ? in[t + 32] : 7;") },
    { WAITS, 1, PLAIN("const char *c = (const char *)in; out[t] = c[t] + c[t + 32];") },
    { WAITS, 4, PLAIN(FOUR_TIMES "out[t + 32 * j] = in[t + 32 * j];") },
    { WAITS, 1, WITH("__restrict__", FOUR_TIMES "out[t + 32 * j] = in[t + 32 * j];") },
    { WAITS, 1, PLAIN(FOUR_TIMES "out[t + 32 * j] += 5;") },
    { WAITS, 1,
      PLAIN("int v[4];" FOUR_TIMES "v[j] = t + 32 * j < n ? in[t + 32 * j] : 0;" FOUR_TIMES
            "if (t + 32 * j < n) out[t + 32 * j] = 3 * v[j];") },
    { WAITS, 1,
      PLAIN("int s = 0;" FOUR_TIMES "if (t + 32 * j < n) s += in[t + 32 * j]; out[t] = s;") },
    { WAITS, 8,
      PLAIN("int s = 0;\n#pragma unroll 1\nfor (int j = 0; j < n / 32; j++) s += in[t + 32 * j]; "
            "out[t] = s;") },
    { WAITS, 2,
      PLAIN("int s = 0;\n#pragma unroll 4\nfor (int j = 0; j < n / 32; j++) s += in[t + 32 * j]; "
            "out[t] = s;") },
    { WAITS, 2,
      PLAIN("__shared__ int s[32]; s[t] = in[t]; __syncthreads(); out[t] = s[31 - t] + in[t + "
            "32];") },
    { WAITS, 1,
      PLAIN("__shared__ int s[32]; s[t] = in[t]; int x = in[t + 32]; __syncthreads(); out[t] = "
            "s[31 - t] + x;") },
    { WAITS, 2 * 3,
      KERNEL "int i = blockIdx.x * 64 + t; out[i] = in[i]; }" SOLVE "k<<<3, 64>>>(out, in); }" },
};

START_TEST(loads_in_flight_together_are_one_wait)
{
    check_count(&waits[_i], RUNTIME_DEVICE);
}
END_TEST

/* Each array has 1,024 bytes, which go up and come down in four chunks of 256. */
#define STREAMS                                                                                    \
    KERNEL "out[t] = in[t]; }" SOLVE                                                               \
           "int *d; cudaMalloc(&d, 1024); cudaStream_t s[4]; cudaEvent_t e; cudaEventCreate(&e); " \
           "for (auto &one : s) cudaStreamCreate(&one); "
#define EACH "for (int c = 0; c < 4; c++) "
#define UP(stream) "cudaMemcpyAsync(d + 64 * c, in + 64 * c, 256, cudaMemcpyDefault, " stream "); "
#define DOWN(stream) \
    "cudaMemcpyAsync(out + 64 * c, d + 64 * c, 256, cudaMemcpyDefault, " stream "); "
#define PIPELINE STREAMS EACH "{" UP("s[c]") DOWN("s[c]") "} }"
#define SERIAL COUNTER(serial_copy_bytes)

static const struct {
    RuntimeMemory memory;
    Count count;
} copies[] = {
    { RUNTIME_PINNED, { COUNTER(host_copy_bytes), 2048, PIPELINE } },
    { RUNTIME_DEVICE, { COUNTER(host_copy_bytes), 0, PIPELINE } },
    { RUNTIME_PAGEABLE,
      { COUNTER(host_copy_bytes), 3 * 1024,
        STREAMS "for (int i = 0; i < 3; i++) cudaMemcpy(d, in, 1024, cudaMemcpyDefault); }" } },
    { RUNTIME_PINNED, { COUNTER(kernel_host_bytes), 2 * 32 * 4, ONE_WARP("out[t] = in[t];") } },
    { RUNTIME_MANAGED, { COUNTER(device_copy_bytes), 2048, PIPELINE } },
    { RUNTIME_PINNED, { COUNTER(device_copy_bytes), 0, PIPELINE } },
    { RUNTIME_MANAGED, { COUNTER(host_access_bytes), 3 * 4, SOLVE "out[0] = in[1] + in[2]; }" } },
    { RUNTIME_PAGEABLE, { COUNTER(host_access_bytes), 3 * 4, SOLVE "out[0] = in[1] + in[2]; }" } },
    { RUNTIME_PAGEABLE,
      { COUNTER(host_access_bytes), 2 * 1024,
        SOLVE "cudaMemcpy(out, in, 1024, cudaMemcpyHostToHost); }" } },
    { RUNTIME_PAGEABLE, { COUNTER(host_access_bytes), 0, PIPELINE } },
    { RUNTIME_MANAGED, { COUNTER(host_access_bytes), 0, ONE_WARP("out[t] = in[t];") } },
    { RUNTIME_PINNED, { SERIAL, 1024 + 256, PIPELINE } },
    { RUNTIME_PAGEABLE, { SERIAL, 2048, PIPELINE } },
    { RUNTIME_PINNED, { SERIAL, 2048, STREAMS EACH "{" UP("s[0]") DOWN("s[0]") "} }" } },
    { RUNTIME_PINNED,
      { SERIAL, 1024 + 256, STREAMS EACH "{" UP("s[c % 2]") DOWN("s[c % 2]") "} }" } },
    { RUNTIME_PINNED, { SERIAL, 1024 + 256, STREAMS EACH UP("s[c]") EACH DOWN("s[c]") "}" } },
    { RUNTIME_PINNED,
      { SERIAL, 2048, STREAMS EACH UP("s[c]") "cudaDeviceSynchronize();" EACH DOWN("s[c]") "}" } },
    { RUNTIME_PINNED,
      { SERIAL, 2048,
        STREAMS EACH "{" UP("s[c]") DOWN("s[c]") "cudaStreamSynchronize(s[c]); } }" } },
    /* A kernel on the default stream does not keep its download and the next upload apart. */
    { RUNTIME_PINNED,
      { SERIAL, 1024 + 256, STREAMS EACH "{" UP("s[c]") "k<<<1, 1>>>(d, d);" DOWN("s[c]") "} }" } },
    { RUNTIME_PINNED, { SERIAL, 2048, STREAMS EACH "{" UP("s[c]") DOWN("0") "} }" } },
    { RUNTIME_PINNED,
      { SERIAL, 1024 + 256,
        STREAMS EACH "{" UP("s[0]") "cudaEventRecord(e, s[0]); cudaStreamWaitEvent(s[1], e);" DOWN(
            "s[1]") "} }" } },
};

START_TEST(copies_overlap_only_where_a_card_lets_them)
{
    check_count(&copies[_i].count, copies[_i].memory);
}
END_TEST

Suite *counters_suite(void)
{
    Suite *suite = suite_create("counters");
    TCase *tests = tcase_create("counters");
    tcase_add_loop_test(tests, a_kernel_is_counted, 0, G_N_ELEMENTS(kernel_counts));
    tcase_add_loop_test(tests, loads_in_flight_together_are_one_wait, 0, G_N_ELEMENTS(waits));
    tcase_add_loop_test(tests, copies_overlap_only_where_a_card_lets_them, 0, G_N_ELEMENTS(copies));
    suite_add_tcase(suite, tests);
    return suite;
}
