/* Inline assembly lets a learner hand the interpreter any PTX. Whatever parses must run to an end,
 * and the quick and careful passes must agree on it. */
#include "tests/unit/kernel_run.h"
#include "tests/unit/suites.h"

#include <string.h>

enum { MUTANTS = 400 };

static const char *const source =
    "#include <cuda_pipeline.h>\n"
    "struct P { short a; const int *p; };"
    "__noinline__ __device__ int f(P p, int n) { return n < 2 ? p.p[n] + p.a : f(p, n - 1) * 3; "
    "}" KERNEL "__shared__ __align__(16) int s[128]; int a[4] = {}; a[t % 4] = t; s[t] = in[t]; "
    "__syncthreads();"
    "for (int i = 0; i < t % 5; i++) a[1] += s[i * 7] + ((const int4 *)in)[i].y;"
    "if (t % 2) a[2] = __shfl_xor_sync(0xaaaaaaaa, a[1], 2); else a[3] = f(P{ 1, in }, t % 4);"
    "if (in[t] > 99) { unsigned r, q = (unsigned)__cvta_generic_to_shared(s); atomicAdd(s, 1); "
    "printf(\"%d %s\", t, \"x\");"
    " asm volatile(\"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];\" : \"=r\"(r) : "
    "\"r\"(q));"
    " __pipeline_memcpy_async(s + 64 + t, in, 4); __pipeline_commit(); __pipeline_wait_prior(0); "
    "a[0] = r; }"
    "out[blockIdx.x * 64 + t] = a[t % 4] + a[1] + __syncthreads_count(t); }" SOLVE
    "k<<<3, 64>>>(out, in); }";

/* Words that begin alike are of one kind, such as registers or labels, so a swap often parses. */
static char *mutate(GRand *random, char **words)
{
    const gint32 count = (gint32)g_strv_length(words);
    g_autofree char **copy = g_memdup2(words, (count + 1) * sizeof *words);
    for (int changes = g_rand_int_range(random, 1, 4); changes > 0;) {
        const gint32 to = g_rand_int_range(random, 0, count);
        const gint32 from = g_rand_int_range(random, 0, count);
        const char first = words[to][0];
        const bool is_alike =
            first == words[from][0] || (g_ascii_isalnum(first) && g_ascii_isalnum(words[from][0]) &&
                                        g_ascii_isdigit(first) == g_ascii_isdigit(words[from][0]));
        if (is_alike && (first == '%' || first == '$' || g_ascii_isalnum(first))) {
            copy[to] = words[from];
            changes--;
        }
    }
    return g_strjoinv("", copy);
}

static void ignore_event(G_GNUC_UNUSED const SimtEvent *event, G_GNUC_UNUSED void *data)
{
}

/* The findings and the output, or NULL if the mutant does not load. */
static char *outcome_of(const char *ptx, bool is_careful)
{
    SimtOptions options = kernel_run_options();
    options.max_instructions = 100000;
    options.observe = is_careful ? ignore_event : NULL;
    g_auto(KernelRun) run = kernel_run_ptx(ptx, &options);
    if (!run.run)
        return NULL;
    g_autofree char *findings = kernel_run_findings(&run);
    g_autofree char *output = g_compute_checksum_for_data(
        G_CHECKSUM_MD5, simt_run_contents(run.run, run.output), KERNEL_RUN_INTS * 4);
    const Verdict verdict = findings_verdict(simt_run_findings(run.run));
    ck_assert(simt_run_finished(run.run) || verdict != VERDICT_PASS);
    return g_strconcat(findings, output, NULL);
}

START_TEST(mutants_end_and_both_passes_agree)
{
    g_autofree char *ptx = kernel_compile(source, _i % 2);
    char *sections = strstr(ptx, ".section");
    if (sections)
        *sections = '\0';
    g_auto(GStrv) words = g_regex_split_simple("([%$]?[\\w.$]+)", ptx, G_REGEX_RAW, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int n_loaded = 0;
    for (int i = 0; i < MUTANTS; i++) {
        g_autofree char *mutant = mutate(random, words);
        g_autofree char *quick = outcome_of(mutant, false);
        g_autofree char *careful = outcome_of(mutant, true);
        ck_assert_msg(g_strcmp0(quick, careful) == 0, "mutant %d: %s\nagainst %s", i, quick,
                      careful);
        n_loaded += quick != NULL;
    }
    ck_assert_int_gt(n_loaded, MUTANTS / 10);
}
END_TEST

Suite *simt_mutation_suite(void)
{
    Suite *suite = suite_create("simt_mutation");
    TCase *tests = tcase_create("mutation");
    tcase_add_loop_test(tests, mutants_end_and_both_passes_agree, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
