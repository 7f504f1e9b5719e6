/* Traces and probes, and that what they measure is what the solver works out. */
#include "tests/unit/suites.h"

#include "course/question.h"
#include "grader/lab/trace/probe.h"
#include "tests/unit/lab_helpers.h"

#include <math.h>
#include <string.h>

enum { VARIANTS_EACH = 3 };

static const char source[] = "struct View { float *data; int n; float scale; };\n"
                             "template <int S> __global__ void strided(View v, float by) {\n"
                             "    __shared__ float s[32 * S];\n"
                             "    int t = threadIdx.x;\n"
                             "    s[S * (t % 32)] = by;\n"
                             "    if (t < v.n)\n"
                             "        v.data[2 * t] = by * v.scale;\n"
                             "    for (int j = 0; j < 2 + t % 2; j++)\n"
                             "        by += j;\n"
                             "    __syncthreads();\n"
                             "    if (t == 0) printf(\"%g\\n\", v.data[0]);\n"
                             "}\n";

static Trace *traced(const char *kernel, const char *const *arguments, GError **error)
{
    const TraceRequest request = { .target = { .source = source,
                                               .kernel = kernel,
                                               .grid = { 1, 1, 1 },
                                               .block = { 96, 1, 1 },
                                               .arguments = arguments } };
    return trace_run(&request, error);
}

START_TEST(each_line_has_its_warps_trips_sectors_and_ways)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace =
        traced("strided<4>", (const char *const[]){ "by=3", "{float[80];40;0.5}", NULL }, &error);
    ck_assert_msg(trace, "%s", error->message);
    ck_assert_int_eq(findings_verdict(trace->findings), VERDICT_PASS);
    ck_assert_str_eq(trace->output, "1.5\n");
    ck_assert_uint_eq(trace->lines[5].bank_ways, 4);
    ck_assert_uint_eq(trace->lines[7].active_warps, 2);
    ck_assert_uint_eq(trace->lines[7].divergent_warps, 1);
    ck_assert_uint_eq(trace->lines[7].lanes, 40);
    ck_assert_uint_eq(trace->lines[7].global_sectors, 8 + 2);
    ck_assert(trace->lines[8].is_loop);
    for (int line = 8; line <= 9; line++) {
        ck_assert_uint_eq(trace->lines[line].uniform_trips, 2);
        ck_assert_uint_eq(trace->lines[line].divergent_trips, 1);
    }
    ck_assert_uint_eq(trace->lines[10].barriers, 3);
    ck_assert_uint_eq(trace->lines[10].divergent_warps, 0);
    guint third_trips = 0;
    for (guint i = 0; i < trace->steps->len; i++) {
        const TraceStep *step = &g_array_index(trace->steps, TraceStep, i);
        if (step->kind == SIMT_EVENT_LINE && step->line == 9 && step->visit == 3)
            third_trips += step->mask == 0xaaaaaaaa;
    }
    ck_assert_uint_eq(third_trips, 3);
}
END_TEST

static const struct {
    const char *kernel, *arguments[3], *complaint;
} bad_requests[] = {
    { "other", { NULL }, "it has strided<TEMPLATE ARGUMENTS>" },
    { "strided<1>", { "1" }, "takes 2 arguments" },
    { "strided<1>", { "{1}", "speed=1" }, "takes 2 arguments" },
    { "strided<1>", { "7", "1" }, "it is a struct" },
    { "strided<1>", { "{float[8];1}", "float[8]" }, "does not suit by: it needs a number" },
    { "strided<1>", { "{float[99999999];1}", "1" }, "64 MiB" },
    { "strided<1>", { "{real[8];1}", "1" }, "the types are" },
};

START_TEST(a_request_that_does_not_fit_the_kernel_says_what_would)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(traced(bad_requests[_i].kernel, bad_requests[_i].arguments, &error));
    ck_assert_msg(strstr(error->message, bad_requests[_i].complaint), "%s", error->message);
}
END_TEST

#define LAUNCH "{'code': 'void f() {}', 'grid': 1, 'block': 32, "

static const struct {
    const char *json, *complaint;
} bad_probes[] = {
    { "{'measure': 'warps'}", "probe.code: is missing" },
    { "{'code': '', 'measure': 'warps'}", "probe.grid: is missing" },
    { LAUNCH "'measure': 'wraps'}", "probe.measure:" },
    { LAUNCH "'measure': 'ways'}", "probe.line: is missing" },
    { LAUNCH "'measure': 'ways', 'line': 'g()'}", "probe.line: the code has no 'g()'" },
    { LAUNCH "'measure': 'ways', 'line': 2}", "probe.line: must be from 1 to 1" },
    { LAUNCH "'measure': 'warps', 'wrap': 1}", "probe.wrap: unknown key" },
};

START_TEST(a_bad_probe_is_refused_by_field)
{
    g_autoptr(cJSON) json = json_from_quotes(bad_probes[_i].json);
    g_autoptr(GError) error = NULL;
    ck_assert(!probe_validate(json, ".", &error));
    ck_assert_msg(strstr(error->message, bad_probes[_i].complaint), "%s", error->message);
}
END_TEST

static guint check_probes(const Item *item, Variant variant)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Question) question = question_draw(item, variant, &error);
    ck_assert_msg(question, "%s", error->message);
    guint count = 0;
    for (const Part *part = question->parts; part < question->parts + question->n_parts; part++) {
        if (!part->has_probe)
            continue;
        g_autoptr(Probe) probe = probe_run(part_probe(part), item->course->dir, NULL, &error);
        ck_assert_msg(probe, "%s %s, variant %u: %s", item->id, part->id, variant, error->message);
        ck_assert_msg(fabs(probe->value - part->answer) <= 1e-9 * fabs(part->answer),
                      "%s %s, variant %u: measured %g, and the solver says %g", item->id, part->id,
                      variant, probe->value, part->answer);
        count++;
    }
    return count;
}

static const char *const measured[] = {
    "vector-grid",    "warp-divergence", "image-boundary", "reduction-divergence", "coalescing",
    "bank-conflicts", "vector-add",      "dot-product",    "stencil-repair",       "transpose",
};

/* $WARPTUTOR_TEST_VARIANTS tries more of the same seeded sequence. */
START_TEST(the_kernel_shows_the_solvers_answer_in_every_variant)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = course_load(".", &error);
    const Item *item = course ? course_item(course, measured[_i], &error) : NULL;
    ck_assert_msg(item, "%s", error->message);
    const char *more = g_getenv("WARPTUTOR_TEST_VARIANTS");
    const guint64 variants = more ? g_ascii_strtoull(more, NULL, 10) : VARIANTS_EACH;
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (guint64 i = 0; i < variants; i++)
        ck_assert_uint_gt(check_probes(item, i ? g_rand_int(random) : 0), 0);
}
END_TEST

Suite *trace_suite(void)
{
    Suite *suite = suite_create("trace");
    TCase *tests = tcase_create("trace");
    tcase_add_test(tests, each_line_has_its_warps_trips_sectors_and_ways);
    tcase_add_loop_test(tests, a_request_that_does_not_fit_the_kernel_says_what_would, 0,
                        G_N_ELEMENTS(bad_requests));
    tcase_add_loop_test(tests, a_bad_probe_is_refused_by_field, 0, G_N_ELEMENTS(bad_probes));
    tcase_add_loop_test(tests, the_kernel_shows_the_solvers_answer_in_every_variant, 0,
                        G_N_ELEMENTS(measured));
    tcase_set_timeout(tests, 600);
    suite_add_tcase(suite, tests);
    return suite;
}
