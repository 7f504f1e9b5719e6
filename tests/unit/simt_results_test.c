/* Right kernels, optimised and under -G: no finding, and the result worked out by hand. */
#include "tests/unit/kernel_run.h"
#include "tests/unit/suites.h"

#define SHARED KERNEL "__shared__ int s[64]; "

static const struct {
    const char *source, *launch;
    uint32_t index;
    int32_t value;
} kernels[] = {
    { KERNEL "out[t] = in[t + 224]; }", "1, 32", 31, 255 },
    { KERNEL "out[t] = (t % 2 ? in : out + 100)[t % 2 ? t : (out[100 + t] = 9, t)]; }", "1, 32", 2,
      9 },
    { KERNEL "int a[4] = {1, 2, 3, 4}, b[2] = {5, 6}, x = 0; for (int *p = a; p != a + 4; p++) x "
             "+= *p; out[t] = x + b[t % 2]; }",
      "1, 32", 1, 16 },
    { KERNEL "extern __shared__ int d[]; d[t] = t; __syncthreads(); out[t] = d[31 - t]; }",
      "1, 32, 128", 0, 31 },
    { KERNEL "int4 v = ((const int4 *)in)[t]; out[t] = v.x + v.y + v.z + v.w; }", "1, 32", 1, 22 },
    { "struct P { char c; const int *p; short h; }; __noinline__ __device__ P f(P a) { a.h -= 9; "
      "return a; }" KERNEL
      "P p; p.c = -1; p.p = in; p.h = t; p = f(p); out[t] = p.c + p.p[3] + p.h; }",
      "1, 32", 2, -5 },
    { "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }" KERNEL
      "out[t] = fib(t % 11); }",
      "1, 32", 21, 55 },
    { "__device__ int odd(int); __device__ int even(int n) { return n ? odd(n - 1) : 10; } "
      "__device__ int odd(int n) { return n ? even(n - 1) + 1 : 20; }" KERNEL "out[t] = even(t); }",
      "1, 32", 7, 23 },
    { "__device__ int f(int x) { return x + 1; } __device__ int g(int x) { return x * 5; } "
      "__device__ int (*table[2])(int) = {f, g};" KERNEL "out[t] = table[t % 2](t); }",
      "1, 32", 3, 15 },
    { KERNEL
      "int x = 0; switch (t % 7) { case 0: x = in[1]; break; case 1: x = in[5]; case 2: x += "
      "in[9]; break; case 3: return; case 4: x = 4; break; default: x = -1; } out[t] = x; }",
      "1, 32", 8, 14 },

    { SHARED "s[t] = t; __syncthreads(); out[t] = s[63 - t]; }", "1, 64", 0, 63 },
    { SHARED "s[t] = 0; if (t < 40) s[t] = t; s[t] += 1; __syncthreads(); out[t] = s[t ^ 32]; }",
      "1, 64", 1, 34 },
    { SHARED "s[t] = t; __syncwarp(); out[t] = s[t ^ 1]; }", "1, 64", 40, 41 },
    { SHARED "s[t] = t; __syncwarp(0xffffu << (t & 16)); out[t] = s[t ^ 8]; }", "1, 32", 16, 24 },
    { SHARED "s[t] = t; if (t % 2) __syncwarp(); else __syncwarp(); out[t] = s[t ^ 1]; }", "1, 32",
      0, 1 },
    { SHARED
      "if (t == 0) s[0] = 0; __syncthreads(); atomicAdd(s, t); __syncthreads(); out[t] = s[0]; }",
      "1, 64", 5, 2016 },
    { SHARED "s[t] = t; if (t >= 40) return; __syncthreads(); out[t] = s[63 - t]; }", "1, 64", 0,
      63 },
    { SHARED "if (t % 2) { if (t > 20) return; s[t] = t; } __syncthreads(); out[t] = s[19]; }",
      "1, 64", 62, 19 },
    { SHARED "s[t] = t; for (int n = 32; n; n /= 2) { __syncthreads(); if (t < n) s[t] += s[t + "
             "n]; } if (!t) out[0] = s[0]; }",
      "1, 64", 0, 2016 },
    { KERNEL "((char *)out)[t] = t; }", "1, 32", 1, 0x07060504 },
    { KERNEL "out[t] = t; __syncthreads(); out[64 + t] = out[63 - t]; }", "1, 64", 64, 63 },
    { KERNEL "out[t] = __syncthreads_count(t % 3 == 0) + 100 * __syncthreads_or(t == 70) + 1000 * "
             "__syncthreads_and(t < 70); }",
      "1, 96", 0, 132 },
    { SHARED
      "if (t < 32) { s[t] = t; asm volatile(\"bar.arrive 1, 64;\" ::: \"memory\"); } else if (t < "
      "64) { asm volatile(\"bar.sync 1, 64;\" ::: \"memory\"); out[t] = s[t - 32]; } }",
      "1, 96", 40, 8 },
    { "#include <cuda_pipeline.h>\n" SHARED
      "__pipeline_memcpy_async(&s[t], &in[t], 4); __pipeline_commit(); "
      "__pipeline_memcpy_async(&s[32 + t], &in[t], 4); __pipeline_commit();"
      "__pipeline_wait_prior(1); __syncthreads(); out[t] = s[t ^ 1]; }",
      "1, 32", 6, 7 },
    { "#include <cuda/barrier>\n" SHARED
      "__shared__ cuda::barrier<cuda::thread_scope_block> b; if (!t) init(&b, 64); __syncthreads();"
      "s[t] = t; b.arrive_and_wait(); out[t] = s[63 - t]; }",
      "1, 64", 3, 60 },
    { "__device__ unsigned done;" KERNEL
      "__shared__ bool last; out[32 + blockIdx.x * 32 + t] = t; __threadfence(); __syncthreads();"
      "if (!t) last = atomicInc(&done, 9) == 3; __syncthreads(); if (last) out[t] = out[63 - t] + "
      "out[64 + t] + out[96] + out[129]; }",
      "4, 32", 9, 32 },
    { "__device__ int lock, total;" KERNEL
      "while (atomicCAS(&lock, 0, 1)); __threadfence(); out[0] = ++*(volatile int *)&total; "
      "__threadfence(); atomicExch(&lock, 0); }",
      "2, 40", 0, 80 },
    { SHARED
      "volatile int *flag = s + 1; if (!t) *flag = 0; __syncthreads(); if (t == 63) { s[0] = 5; "
      "__threadfence_block(); *flag = 1; } else if (!t) { while (!*flag); out[0] = s[0]; } }",
      "1, 64", 0, 5 },

    { KERNEL "int x = t; for (int d = 16; d; d /= 2) x += __shfl_down_sync(~0u, x, d); if (!t) "
             "out[0] = x; }",
      "1, 32", 0, 496 },
    { KERNEL "out[t] = __shfl_up_sync(~0u, t, 3, 8) * 100 + __shfl_sync(~0u, t, 9, 8); }", "1, 32",
      18, 1817 },
    { KERNEL "if (t % 2) out[t] = __shfl_xor_sync(~0u, t * 2, 1); else out[t] = "
             "__shfl_xor_sync(~0u, t + 50, 1); }",
      "1, 32", 5, 54 },
    { KERNEL "out[t] = __ballot_sync(~0u, t < 4) + __match_any_sync(~0u, t / 2) + "
             "__reduce_max_sync(~0u, t); }",
      "1, 32", 4, 15 + 48 + 31 },
    { "struct B { unsigned a : 1, b : 7, c : 24; };" KERNEL
      "B x[2]; x[t].b = 0; x[t].c = 70000 + t; out[t] = x[t].b + x[t].c; }",
      "1, 2", 1, 70001 },
    { KERNEL "int x; if (t < 5) x = t; if (t < 3) out[t] = x; }", "1, 32", 2, 2 },

    { "__constant__ int c[2];" KERNEL "out[t] = c[t]; }" SOLVE
      "int h[2] = {4, 6}; cudaMemcpyToSymbol(c, h, 8); k<<<1, 2>>>(out, in); }",
      NULL, 1, 6 },
    { KERNEL "out[t] = in[t] + 1; }" SOLVE "int *p, h[4]; cudaMalloc(&p, 16); k<<<1, 4>>>(p, in); "
             "cudaMemcpy(h, p, 16, cudaMemcpyDeviceToHost);"
             "h[0] += h[3]; cudaMemcpy(out, h, 4, cudaMemcpyHostToDevice); cudaFree(p); }",
      NULL, 0, 5 },
    { KERNEL "extern __shared__ int d[]; d[24999] = 8; out[0] = d[24999]; }" SOLVE
             "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000); k<<<1, "
             "1, 100000>>>(out, in); }",
      NULL, 0, 8 },
};

START_TEST(a_right_kernel_has_no_findings)
{
    g_auto(KernelRun) run =
        kernel_run(kernels[_i / 2].source, kernels[_i / 2].launch, _i % 2, NULL);
    g_autofree char *findings = kernel_run_findings(&run);
    ck_assert_str_eq(findings, "");
    ck_assert_int_eq(kernel_run_output(&run, kernels[_i / 2].index), kernels[_i / 2].value);
}
END_TEST

START_TEST(printf_formats_as_c_does)
{
    g_auto(KernelRun) run = kernel_run(
        KERNEL
        "printf(\"%d|%5.2f|%-3s|%c|%llx|%*d|%%\\n\", t - 1, 0.5f, \"a\", 'z', 1ull << 40, 3, 7); }",
        "1, 2", false, NULL);
    ck_assert_str_eq(simt_run_output(run.run),
                     "-1| 0.50|a  |z|10000000000|  7|%\n0| 0.50|a  |z|10000000000|  7|%\n");
}
END_TEST

static const struct {
    const char *type, *index;
    uint64_t sectors, conflicts;
} patterns[] = {
    { "int", "0", 1, 0 },       { "int", "t", 4, 0 },
    { "int", "t + 1", 5, 0 },   { "int", "2 * t", 8, 1 },
    { "int", "8 * t", 32, 7 },  { "int", "7 * t", 28, 0 },
    { "char", "t + 1", 2, 0 },  { "short", "4 * t", 8, 1 },
    { "long long", "t", 8, 0 }, { "long long", "2 * t", 16, 2 },
    { "int4", "t", 16, 0 },     { "int4", "2 * t", 32, 4 },
};

START_TEST(the_index_decides_sectors_and_conflicts)
{
    const char *type = patterns[_i].type;
    const char *index = patterns[_i].index;
    g_autofree char *source =
        g_strdup_printf(KERNEL "__shared__ %s s[256];\ns[%s] = ((const %s *)in)[%s];\n"
                               "__syncthreads(); if (!t) *(%s *)out = s[%s]; }",
                        type, index, type, index, type, index);
    g_auto(KernelRun) run = kernel_run(source, "1, 32", false, NULL);
    uint32_t n_lines = 0;
    const SimtCounters *line = &simt_run_line_counters(run.run, &n_lines)[2];
    ck_assert_uint_eq(line->global_load_requests, 1);
    ck_assert_uint_eq(line->global_load_sectors, patterns[_i].sectors);
    ck_assert_uint_eq(line->shared_store_conflicts, patterns[_i].conflicts);
}
END_TEST

START_TEST(lanes_meet_again_after_a_branch)
{
    g_auto(KernelRun) run = kernel_run(
        KERNEL
        "int x = 0;\nif (t < 40) x = 1;\nfor (int i = 0; i < t % 3; i++) x++;\nout[t] = x; }",
        "1, 96", true, NULL);
    uint32_t n_lines = 0;
    const SimtCounters *lines = simt_run_line_counters(run.run, &n_lines);
    ck_assert_uint_eq(lines[2].divergent_branches, 1);
    ck_assert_uint_eq(lines[3].divergent_branches, 3 * 2);
    ck_assert_uint_eq(lines[4].global_store_requests, 3);
    ck_assert_uint_eq(lines[4].thread_instructions, 32 * lines[4].warp_instructions);
}
END_TEST

START_TEST(a_plan_lists_what_the_launcher_asks_for)
{
    SimtOptions options = kernel_run_options();
    options.is_dry = true;
    g_auto(KernelRun) run = kernel_run(
        KERNEL
        "out[t] = in[t]; }" SOLVE
        "int *p; cudaMalloc(&p, 64); cudaMemset(p, 1, 64); k<<<3, 4>>>(out, p + 2); cudaFree(p); }",
        NULL, false, &options);
    uint32_t count = 0;
    const RuntimeStep *steps = runtime_plan(run.runtime, &count);
    ck_assert_uint_eq(count, 4);
    ck_assert(steps[0].kind == STEP_ALLOCATE && steps[1].kind == STEP_SET &&
              steps[3].kind == STEP_FREE);
    ck_assert(steps[2].kind == STEP_LAUNCH && steps[2].launch.grid.x == 3 && steps[2].size == 16);
    const uint64_t second = ((const uint64_t *)(const void *)steps[2].bytes)[1];
    ck_assert_uint_eq(second, steps[0].to + 8);
}
END_TEST

Suite *simt_results_suite(void)
{
    Suite *suite = suite_create("simt_results");
    TCase *tests = tcase_create("results");
    tcase_add_loop_test(tests, a_right_kernel_has_no_findings, 0, 2 * G_N_ELEMENTS(kernels));
    tcase_add_test(tests, printf_formats_as_c_does);
    tcase_add_loop_test(tests, the_index_decides_sectors_and_conflicts, 0, G_N_ELEMENTS(patterns));
    tcase_add_test(tests, lanes_meet_again_after_a_branch);
    tcase_add_test(tests, a_plan_lists_what_the_launcher_asks_for);
    suite_add_tcase(suite, tests);
    return suite;
}
