/* Sparse memory, and runs of chosen blocks over it. */
#include "tests/unit/suites.h"

#include "grader/lab/problem/random.h"
#include "grader/lab/problem/recipe.h"
#include "simt/sample.h"
#include "tests/unit/kernel_run.h"
#include "tests/unit/lab_helpers.h"
#include "toolchain/compile.h"

#include <string.h>

enum { BYTES = 1000 };

/* A sparse array beside a plain one that is treated in the same way. */
typedef struct {
    Sparse *sparse;
    uint8_t bytes[BYTES], states[BYTES];
} Twins;

static void assert_same(const Twins *twins, uint32_t offset, uint32_t size)
{
    uint8_t bytes[BYTES], states[BYTES];
    const bool is_written = sparse_read(twins->sparse, offset, size, bytes, states);
    ck_assert_mem_eq(bytes, twins->bytes + offset, size);
    ck_assert_mem_eq(states, twins->states + offset, size);
    ck_assert(is_written == !memchr(states, STATE_NEVER_WRITTEN, size));
}

static void change_at_random(Twins *to, const Twins *from, uint64_t *state)
{
    const uint32_t size = 1 + (uint32_t)(random_next(state) % 400);
    const uint32_t at = (uint32_t)(random_next(state) % (BYTES - size + 1));
    const uint32_t source = (uint32_t)(random_next(state) % (BYTES - size + 1));
    const uint64_t choice = random_next(state) % 8;
    if (choice < 5) {
        sparse_copy(to->sparse, at, from->sparse, source, size);
        memmove(to->bytes + at, from->bytes + source, size);
        memmove(to->states + at, from->states + source, size);
        return;
    }
    const uint32_t length = choice == 5 ? size : 1 + size % 20;
    const uint32_t start = MIN(at, BYTES - length);
    memset(to->bytes + start, (uint8_t)source, length);
    memset(to->states + start, STATE_WRITTEN, length);
    if (choice == 5)
        sparse_set(to->sparse, start, length, (uint8_t)source);
    else
        sparse_write(to->sparse, start, length, to->bytes + start, NULL);
}

START_TEST(a_sparse_array_reads_as_a_plain_one_would)
{
    SparsePool pool = { 0 };
    Twins twins[2] = { { .sparse = sparse_new(&pool, BYTES) },
                       { .sparse = sparse_new(&pool, BYTES) } };
    uint64_t state = (uint64_t)_i;
    g_autoptr(GBytes) recipe = recipe_random(ELEMENT_FLOAT, state, -1, 1);
    sparse_generate(twins[0].sparse,
                    &(SimtBuffer){ .element_size = 4, .fill = recipe_fill, .recipe = recipe });
    float values[BYTES / 4];
    random_fill(&state, ELEMENT_FLOAT, values, BYTES / 4, -1, 1);
    memcpy(twins[0].bytes, values, BYTES);
    memset(twins[1].bytes, POISON, BYTES);
    memset(twins[1].states, STATE_NEVER_WRITTEN, BYTES);
    for (int step = 0; step < 24; step++) {
        Twins *changed = &twins[random_next(&state) % 2];
        change_at_random(changed, &twins[random_next(&state) % 2], &state);
        assert_same(changed, 0, BYTES);
        assert_same(changed, (uint32_t)(random_next(&state) % (BYTES - 7)), 7);
    }
    sparse_start_journal(&pool);
    sparse_write(twins[1].sparse, 0, BYTES, twins[0].bytes, NULL);
    sparse_undo(&pool);
    sparse_end_journal(&pool);
    assert_same(&twins[1], 0, BYTES);
    sparse_free(twins[0].sparse);
    sparse_free(twins[1].sparse);
    ck_assert_uint_eq(pool.n_pages, 0);
}
END_TEST

typedef struct {
    SimtBlockEnd ends[2];
    uint64_t copied;
} Client;

static void run_last_block(SimtRun *run, const SimtLaunch *launch, void *data)
{
    g_autoptr(SimtSampler) sampler = simt_sampler_new(run, launch, NULL);
    ((Client *)data)->ends[run->n_launches - 1] =
        simt_sampler_run(sampler, launch->grid.x - 1, 5000);
}

static void count_copied(const SimtTransfer *transfer, void *data)
{
    ((Client *)data)->copied += transfer->from ? transfer->size : 0;
}

/* `in` has 16 GiB, and in[i] is i. */
static KernelRun run_sampled(const char *source, bool guesses, Client *client)
{
    const SimtSampling sampling = { guesses, run_last_block, count_copied, client, NULL };
    SimtOptions options = kernel_run_options();
    options.sampling = &sampling;
    options.max_memory = UINT64_C(40) << 30;
    g_autofree char *ptx = kernel_compile(source, false);
    KernelRun run = { .program = simt_program_load(ptx, COMPILE_FILE_NAME, NULL) };
    run.runtime = runtime_new(run.program, &options);
    run.run = runtime_device(run.runtime);
    g_autoptr(GBytes) recipe = recipe_index(ELEMENT_LONG);
    const SimtBuffer in = { "in", SIMT_INPUT,          UINT64_C(16) << 30,
                            8,    .fill = recipe_fill, .recipe = recipe };
    const uint64_t address = simt_run_add_buffer(run.run, &in);
    runtime_run_launcher(run.runtime, simt_program_find(run.program, "solve"), &address);
    return run;
}

/* One warp's lanes lie 512 MiB apart, and then on both sides of a multiple of 4 GiB. */
START_TEST(arrays_may_pass_four_gibibytes)
{
    Client client = { 0 };
    g_auto(KernelRun) run = run_sampled(
        "__global__ void k(long *a) { long far = (long)threadIdx.x << 26, near = (3l << 27) - 16 + "
        "threadIdx.x;\n"
        "  assert(a[far] == far + 1 && a[near] == near + 1); a[far] = -far; __syncwarp();\n"
        "  assert(a[far ^ 1l << 30] == -(far ^ 1l << 30));\n"
        "  a[(1l << 31) + threadIdx.x - 31] = 0; }\n"
        "extern \"C\" void solve(const long *in) { long *a; cudaMalloc(&a, 16l << 30);\n"
        "  cudaMemcpy(a, in + 1, (16l << 30) - 8, cudaMemcpyDeviceToDevice); k<<<1, 32>>>(a); }",
        false, &client);
    g_autofree char *findings = kernel_run_findings(&run);
    ck_assert_msg(g_str_has_prefix(findings, "out_of_bounds:4: Thread 31 ") &&
                      strstr(findings, "[2147483648], past the end") &&
                      strstr(findings, "(17179869184 bytes)"),
                  "%s", findings);
    ck_assert_uint_eq(client.copied, (UINT64_C(16) << 30) - 8);
}
END_TEST

static const struct {
    const char *second;
    bool guesses;
    SimtBlockEnd end;
} endings[] = {
    { "if (a[t] == 7) a[t] = 0;", false, SIMT_BLOCK_LOST },
    { "a[t] += 1;", false, SIMT_BLOCK_FINISHED },
    { "assert(a[t] == 7);", true, SIMT_BLOCK_FINISHED },
    { "for (long i = 0; i < 1000000; i++) a[i] = i;", true, SIMT_BLOCK_CUT },
    { "while (((volatile int *)a)[0] != 8) {}", true, SIMT_BLOCK_WAITING },
};

/* The first launch would fill `a` with sevens, but only its last block is run. */
START_TEST(what_other_blocks_write_is_unknown_or_guessed)
{
    g_autofree char *source = g_strdup_printf(
        "__global__ void fill(int *a) { a[blockIdx.x * 32 + threadIdx.x] = 7; }\n"
        "__global__ void use(int *a) { int t = threadIdx.x; %s }\n"
        "extern \"C\" void solve(const long *in) { int *a; cudaMalloc(&a, 128 << 20);\n"
        "  fill<<<1 << 20, 32>>>(a); use<<<1, 32>>>(a); }",
        endings[_i].second);
    Client client = { 0 };
    g_auto(KernelRun) run = run_sampled(source, endings[_i].guesses, &client);
    ck_assert_int_eq(client.ends[0], SIMT_BLOCK_FINISHED);
    ck_assert_int_eq(client.ends[1], endings[_i].end);
    ck_assert_uint_eq(simt_run_findings(run.run)->len, 0);
}
END_TEST

/* The file is right only on sizes that are multiples of 16, as the lab's own all are. */
START_TEST(a_lab_with_its_own_shapes_needs_only_the_gpu_shapes_it_lists)
{
    g_autofree char *text = g_strdup_printf("{\"like\": \"gemm\", \"small_shapes\": [\"16\"], "
                                            "\"large_shapes\": [], \"goal_shape\": \"32\"%s}",
                                            _i ? ", \"gpu_shapes\": [\"1000\"]" : "");
    g_autoptr(cJSON) json = cJSON_Parse(text);
    g_autoptr(Lab) lab = lab_parse("aligned", 1, json, NULL, NULL);
    g_autoptr(Report) report = checked(
        lab,
        "__global__ void k(const float *A, const float *B, float *C, int N, int K) {\n"
        "  int r = blockIdx.y * 16 + threadIdx.y, c = blockIdx.x * 16 + threadIdx.x; float s = 0;\n"
        "  for (int k = 0; k < K; k++) s += A[r * K + k] * B[k * N + c];\n"
        "  C[r * N + c] = s; }\n"
        "extern \"C\" void solve(const float *A, const float *B, float *C, int M, int N, int K) {\n"
        "  k<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(A, B, C, N, K); }",
        (CheckOptions){ .grading = true });
    ck_assert_int_eq(report->verdict, _i ? VERDICT_OUT_OF_BOUNDS : VERDICT_PASS);
}
END_TEST

Suite *sample_suite(void)
{
    Suite *suite = suite_create("sample");
    TCase *tests = tcase_create("sample");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_sparse_array_reads_as_a_plain_one_would, 0, 20);
    tcase_add_test(tests, arrays_may_pass_four_gibibytes);
    tcase_add_loop_test(tests, what_other_blocks_write_is_unknown_or_guessed, 0,
                        G_N_ELEMENTS(endings));
    tcase_add_loop_test(tests, a_lab_with_its_own_shapes_needs_only_the_gpu_shapes_it_lists, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
