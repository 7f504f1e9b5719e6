/* Each check has a kernel that trips it. The near twins are in simt_results_test.c. */
#include "tests/unit/kernel_run.h"
#include "tests/unit/suites.h"

#include <string.h>

#define SHARED KERNEL "__shared__ int s[64];\n"
#define ASYNC                             \
    "#include <cuda_pipeline.h>\n" SHARED \
    "__pipeline_memcpy_async(&s[t], &in[t], 4); __pipeline_commit();\n"

static const struct {
    const char *source, *launch;
    const char *finding; /* the first, up to its message */
    const char *words;
} faults[] = {
    { KERNEL "out[t] = in[t + 225]; }", "1, 32", "out_of_bounds:1",
      "Thread 31 of block 0 reads in[256], past the end" },
    { KERNEL "out[t - 1] = 0; }", "1, 32", "out_of_bounds:1", "writes out[-1], before the start" },
    { KERNEL "__shared__ int a[2][8], b[16]; b[t] = 0;\na[1][t] = 1; }", "1, 9", "out_of_bounds:2",
      "a[2][0], past the end of a, which is 2 x 8" },
    { KERNEL "int a[4] = {}, b[4] = {};\nout[t] = a[t] + b[t % 4]; }", "1, 5", "out_of_bounds:2",
      "a[4], past the end of a, which has 4 elements" },
    { KERNEL "extern __shared__ int d[];\nd[t] = 1; }", "1, 32, 32", "out_of_bounds:2",
      "Thread 8 of block 0 writes d[8]" },
    { "__constant__ int c[4];\n" KERNEL "out[t] = c[t]; }", "1, 5", "out_of_bounds:2", "c[4]" },
    { KERNEL "int *p = t ? out : nullptr; *p = 1; }", "1, 2", "out_of_bounds:1", "null pointer" },
    { KERNEL "}\n" SOLVE "out[0] = 1; }", NULL, "out_of_bounds:2", "runs on the host" },
    { KERNEL "out[0] = in[0]; }\n" SOLVE "int h[1] = {1}; k<<<1, 1>>>(out, h); }", NULL,
      "out_of_bounds:1", "host's memory" },
    { KERNEL "out[0] = 1; }\n" SOLVE
             "int *p; cudaMalloc(&p, 4); cudaFree(p); k<<<1, 1>>>(p, in); }",
      NULL, "out_of_bounds:1", "after it was freed" },
    { KERNEL "}\n" SOLVE "cudaMemset(out, 0, 1025); }", NULL, "out_of_bounds:2", "1025 bytes" },
    { KERNEL "int4 v = *(const int4 *)(in + t); out[t] = v.x + v.y + v.z + v.w; }", "1, 2",
      "misaligned:1", "in[1]" },

    { SHARED "s[t] = t;\nout[t] = s[63 - t]; }", "1, 64", "race:2", "reads on line 3" },
    { SHARED "s[t] = t;\nout[t] = s[t ^ 1]; }", "1, 32", "race:3",
      "thread 1 of block 0 writes on line 2" },
    { SHARED "s[t] = t; __syncwarp();\nout[t] = s[t ^ 32]; }", "1, 64", "race:2", "line 3" },
    { SHARED "s[t] = t; __syncwarp(0xffffu << (t & 16));\nout[t] = s[t ^ 16]; }", "1, 32", "race:3",
      "line 2" },
    { SHARED "s[0] = t; }", "1, 32", "race:2", "s[0]" },
    { SHARED "if (t == 0) s[0] = 0;\natomicAdd(s, 1); }", "1, 32", "race:3", "atomically updates" },
    { SHARED "s[t] = 1; __syncthreads(); volatile int *v = s;\nif (t < 16) { v[t] += v[t + "
             "16];\nv[t] += v[t + 8]; } }",
      "1, 32", "race:4", "line 3" },
    { KERNEL "out[t] = blockIdx.x; }", "2, 32", "race:1", "block 1" },
    { KERNEL "((char *)out)[t / 2] = t; }", "1, 32", "race:1", "out[0]" },
    { KERNEL "if (blockIdx.x == 0) { out[0] = 1; atomicExch(out + 1, 1); }\nelse { while "
             "(atomicAdd(out + 1, 0) != 1); out[2] = out[0]; } }",
      "2, 1", "race:2", "out[0]" },
    { ASYNC "__syncthreads(); out[t] = s[t]; }", "1, 32", "race:4", "asynchronous copy" },
    { ASYNC "__pipeline_wait_prior(1); out[t] = s[t]; }", "1, 32", "race:4", "asynchronous copy" },
    { ASYNC "__syncthreads(); __pipeline_wait_prior(0); out[t] = s[t ^ 1]; }", "1, 32", "race:4",
      "line 3" },
    { KERNEL "out[0] = 7; }", "1, 32", "warning race:1", "same value" },

    { KERNEL "if (t < 32) __syncthreads();\nout[t] = 1; __syncthreads(); }", "1, 64",
      "barrier_divergence:1", "waits on line 2" },
    { KERNEL "if (t % 2) __syncthreads();\nelse __syncthreads(); }", "1, 32",
      "barrier_divergence:1", "line 2" },
    { "__device__ void wait() { __syncthreads(); }\n" KERNEL "if (t < 32) wait(); else wait(); }",
      "1, 64", "barrier_divergence:1", "thread 32" },
    { KERNEL "if (t < 16) out[t] = __shfl_sync(~0u, t, 0);\n__syncthreads(); }", "1, 32",
      "barrier_divergence:1", "thread 16" },
    { KERNEL "out[t] = __shfl_sync(1, t, 0); }", "1, 32", "barrier_divergence:1", "leaves it out" },
    { KERNEL "if (t < 32) asm volatile(\"bar.sync 1, 64;\"); }", "1, 96", "barrier_divergence:1",
      "only 32" },

    { KERNEL "int sum;\nfor (int i = 0; i <= t; i++) sum += i;\nout[t] = sum; }", "1, 32",
      "uninitialised_read:2", "On line 3 that value reaches the output" },
    { SHARED "int i = s[t];\nout[t] = in[i]; }", "1, 32", "uninitialised_read:2",
      "part of an address" },
    { SHARED "if (s[t]) out[t] = 1; }", "1, 32", "uninitialised_read:2", "decides a branch" },
    { KERNEL "int a[4]; a[0] = 1;\nout[t] = a[t]; }", "1, 2", "uninitialised_read:2",
      "a[1], which was never written" },
    { KERNEL "atomicAdd(out, 1); }", "1, 32", "uninitialised_read:1", "out[0]" },
    { KERNEL "if (t < 16) out[t] = __shfl_down_sync(~0u, t, 1); }", "1, 32", "uninitialised_read:1",
      "lane 16" },
    { KERNEL
      "out[t] = in[t]; }\n" SOLVE
      "int *p, *q; cudaMalloc(&p, 8); cudaMalloc(&q, 8); k<<<1, 2>>>(q, p); k<<<1, 2>>>(out, q); }",
      NULL, "uninitialised_read:1", "reads p[0]" },
    { SHARED "int x = s[t] * 2; out[t] = t < 99 ? t : x; }", "1, 32",
      "warning uninitialised_read:2", "Nothing computed from it is kept" },

    { KERNEL "((int *)in)[t] = 0; }", "1, 32", "input_modified:1", "in[0]" },
    { KERNEL "assert(t < 5); }", "1, 32", "wrong_result:1",
      "Thread 5 of block 0 fails assert(t < 5)" },

    { KERNEL "}", "1, 1025", "bad_launch:2", "1025 threads" },
    { KERNEL "}", "0, 32", "bad_launch:2", "no side may be 0" },
    { KERNEL "}", "dim3(1, 65536), 32", "bad_launch:2", "65535" },
    { KERNEL "}", "1, dim3(1, 1, 65)", "bad_launch:2", "blockDim.z" },
    { KERNEL "}", "1, 32, 49153", "bad_launch:2", "only 49152" },
    { "__launch_bounds__(64) " KERNEL "}", "1, 128", "bad_launch:2", "__launch_bounds__" },

    { KERNEL "int x = 0;\nwhile (in[0] == 0) x++;\nout[t] = x; }", "4, 64", "limit_exceeded:2",
      "still looping" },
    { KERNEL "\nfor (int i = t;; i++) if (i % 2) __syncwarp(); else __syncwarp(); }", "1, 32",
      "limit_exceeded:2", "still looping" },
    { KERNEL "\nwhile (in[0] == 0) __syncthreads(); }", "1, 64", "limit_exceeded:2",
      "still looping" },
    { "__device__ int f(int n) { return f(n + 1) + 1; }\n" KERNEL "out[t] = f(t); }", "1, 32",
      "limit_exceeded:1", "recursion of f" },
    { KERNEL "}", "2000000000, 1024", "limit_exceeded:2", "2000000000 blocks" },
    /* A thread may overwrite what it alone has read, but not what another has read too. */
    { KERNEL "__shared__ int s[64]; s[t] = t; __syncthreads();\n"
             "s[t] += s[t & 31]; __syncthreads(); out[t] = s[t]; }",
      "1, 64", "race:2", "s[0]" },
    { KERNEL "__shared__ int s[64]; s[t] = t; __syncthreads(); int x = s[t & 31];\n"
             "if (t >= 32) s[t & 31] = x + 1; out[t] = x; }",
      "1, 64", "race:2", "s[0]" },
    /* If an atomic counted as one instruction, this would fit the budget. */
    { KERNEL "out[t] = 0; for (int i = 0; i < 40000; i++) atomicAdd(out + t, 1); }", "1, 32",
      "limit_exceeded:1", "still looping" },
    { KERNEL "}\n" SOLVE "for (;;) k<<<1, 1>>>(out, in); }", NULL, "limit_exceeded:2",
      "launch number" },
    { KERNEL "}\n" SOLVE "int *p; cudaMalloc(&p, 1ull << 40); }", NULL, "limit_exceeded:2",
      "memory limit" },
    { KERNEL "for (;;) printf(\"%9999999d\", t); }", "1, 32", "limit_exceeded:1", "4096 bytes" },
    { KERNEL "int a[100000]; a[t] = 1; out[0] = a[t]; }", "1, 1024", "limit_exceeded:1",
      "local variables" },

    { KERNEL "asm volatile(\"brkpt;\"); }", "1, 1", "unsupported:1", "`brkpt`" },
};

START_TEST(a_fault_is_reported_at_its_line)
{
    g_auto(KernelRun) run = kernel_run(faults[_i].source, faults[_i].launch, true, NULL);
    g_autofree char *findings = kernel_run_findings(&run);
    g_autofree char *start = g_strconcat(faults[_i].finding, ": ", NULL);
    ck_assert_msg(g_str_has_prefix(findings, start) && strstr(findings, faults[_i].words),
                  "wanted %s...%s, got: %s", start, faults[_i].words, findings);
}
END_TEST

/* Block 150 overwrites what block 3 wrote, long after the quick pass has gone parallel. */
START_TEST(findings_do_not_depend_on_the_thread_count)
{
    const char *source =
        KERNEL "int b = blockIdx.x, x = b; for (int i = 0; i < 500; i++) x = x * 3 + in[i % 256];\n"
               "if (t == 0) out[b == 150 ? 3 : b] = x; }";
    SimtOptions options = kernel_run_options();
    options.threads = 1;
    g_auto(KernelRun) alone = kernel_run(source, "200, 32", false, &options);
    options.threads = 7;
    g_auto(KernelRun) together = kernel_run(source, "200, 32", false, &options);
    g_autofree char *expected = kernel_run_findings(&alone);
    g_autofree char *findings = kernel_run_findings(&together);
    ck_assert_ptr_nonnull(
        strstr(expected, "race:2: On line 2, thread 0 of block 150 writes out[3]"));
    ck_assert_str_eq(findings, expected);
    for (uint32_t i = 0; i < KERNEL_RUN_INTS; i++)
        ck_assert_int_eq(kernel_run_output(&together, i), kernel_run_output(&alone, i));
    ck_assert_uint_eq(simt_run_counters(together.run).warp_instructions,
                      simt_run_counters(alone.run).warp_instructions);
}
END_TEST

Suite *simt_faults_suite(void)
{
    Suite *suite = suite_create("simt_faults");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, a_fault_is_reported_at_its_line, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, findings_do_not_depend_on_the_thread_count);
    suite_add_tcase(suite, tests);
    return suite;
}
