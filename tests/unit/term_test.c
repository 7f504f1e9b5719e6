#include "tests/unit/suites.h"

#include "base/files.h"
#include "course/course.h"
#include "grader/class/download/names.h"
#include "grader/class/similar/fingerprint.h"
#include "tests/unit/scratch.h"

#include <string.h>

static const struct {
    const char *text;
    gboolean is_deadline;
    const char *time; /* NULL if it is none */
} times[] = {
    { "2027-03-05", TRUE, "2027-03-05T23:59:59+01" },
    { "2027-03-05", FALSE, "2027-03-05T00:00:00+01" },
    { "2027-03-05 9:30", TRUE, "2027-03-05T09:30:59+01" },
    { "2027-03-05t17:00z", FALSE, "2027-03-05T17:00:00Z" },
    { "2027-03-05 17:00:08 -0800", TRUE, "2027-03-05T17:00:08-08" },
    { "2027/03/05 17:00:00", TRUE, "2027-03-05T17:00:00+01" },
    { "03/05/2027", TRUE, NULL },
    { "2027-02-30", TRUE, NULL },
    { "", TRUE, NULL },
};

START_TEST(a_time_is_read_on_the_deadlines_clock)
{
    g_autoptr(GDateTime) due = g_date_time_new_from_iso8601("2027-01-01T12:00:00+01:00", NULL);
    g_autoptr(GDateTime) time = term_time(times[_i].text, due, times[_i].is_deadline);
    g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
    ck_assert_pstr_eq(text, times[_i].time);
}
END_TEST

static const struct {
    const char *settings, *complaint;
} bad_settings[] = {
    { "'late': {'percent_a_day': 10}", "did you mean \"percent_per_day\"" },
    { "'late': {'bank_days': 1.5}", "late.bank_days: must be a whole number" },
    { "'release': {'one': 2}", "needs the course's \"start\"" },
    { "'release': {'once': '2027-01-01'}", "did you mean \"one\"" },
    { "'start': 'Monday'", "start: must be the first day" },
    { "'by_hand': {'unit': [{'id': 'why'}]}", "must be one exercise or lab" },
    { "'gradebook': [{'id': 'g', 'weight': 1, 'assignments': ['one'], 'drop': 1}]",
      "would leave none" },
    { "'gradebook': [{'id': 'g', 'weight': 1, 'assignments': ['hw']}]", "there is no assignment" },
};

START_TEST(a_bad_setting_is_named)
{
    char *folder = scratch_new();
    g_autofree char *path = g_build_filename(folder, "course.json", NULL);
    g_autofree char *text = g_strdup_printf("{'format': 1, 'id': 'c', 'title': 'C', 'units': "
                                            "[{'id': 'unit', 'title': 'U', 'items': ['one']}], %s}",
                                            bad_settings[_i].settings);
    ck_assert(file_replace(path, g_strdelimit(text, "'", '"'), -1, NULL));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(course_load(folder, &error));
    ck_assert_msg(strstr(error->message, bad_settings[_i].complaint), "%s", error->message);
    scratch_remove(folder);
}
END_TEST

static const struct {
    const char *name;
    int suitability;
} documents[] = {
    { "Report (1).PDF", 3 }, { "ada_report.docx", 2 }, { "homework 2.pdf", 1 },
    { "report.desktop", 0 }, { "README.pdf", 0 },      { "plot.png", 0 },
};

START_TEST(a_documents_name_says_how_well_it_suits)
{
    ck_assert_int_eq(name_suits_document(documents[_i].name, "report.pdf"),
                     documents[_i].suitability);
}
END_TEST

static int compare_hashes(gconstpointer first, gconstpointer second)
{
    const guint32 a = ((const Feature *)first)->hash, b = ((const Feature *)second)->hash;
    return (a > b) - (a < b);
}

static GArray *features_of(const char *text)
{
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    g_autoptr(Unit) unit = unit_new(source, 80, NULL);
    GArray *features = g_array_new(FALSE, FALSE, sizeof(Feature));
    fingerprint_source(unit, features);
    g_array_sort(features, compare_hashes);
    return features;
}

static const struct {
    const char *one, *other;
    gboolean are_alike;
} statements[] = {
    { "u++;", "++u;", TRUE },
    { "u += 1;", "v = v + 1;", TRUE },
    { "s += a[i] * b[j];", "t = t + (y[q] * x[p]);", TRUE },
    { "if (r < M && c < N) o = 0.0f;", "if ((N > c) && (size_t)M > r) { o = 0; }", TRUE },
    { "for (int k = 0; k < K; k++) f(k);", "unsigned k = 0; while (k < K) { f(k); k++; }", TRUE },
    { "int x = threadIdx.x; a[x] = b[x * 16];",
      "const int T = 8 * 4; a[threadIdx.x] = b[T * threadIdx.x];", TRUE },
    { "u++;", "u--;", FALSE },
    { "x = a - b * c;", "x = b * c - a;", FALSE },
    { "a[threadIdx.x] = 0;", "a[threadIdx.y] = 0;", FALSE },
};

START_TEST(a_fingerprint_ignores_spelling_but_not_meaning)
{
    g_autofree char *one = g_strdup_printf("__global__ void f() { %s }", statements[_i].one);
    g_autofree char *other =
        g_strdup_printf("__global__ void g(int n) { %s }", statements[_i].other);
    g_autoptr(GArray) first = features_of(one), second = features_of(other);
    ck_assert_uint_gt(first->len, 0);
    ck_assert_int_eq(first->len == second->len &&
                         memcmp(first->data, second->data, first->len * sizeof(Feature)) == 0,
                     statements[_i].are_alike);
}
END_TEST

START_TEST(any_text_has_a_fingerprint_of_its_own_lines)
{
    g_autofree char *sample = file_read_text("tests/cases/similar/register-03.cu", 1 << 20, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new(sample);
        for (int cut = 0; cut < 12; cut++)
            text->str[g_rand_int_range(random, 0, (gint32)text->len)] =
                "()[]{}.,?:+-<>=;"[g_rand_int_range(random, 0, 16)];
        g_string_truncate(text, (gsize)g_rand_int_range(random, 0, (gint32)text->len));
        g_autoptr(GArray) features = features_of(text->str);
        for (guint i = 0; i < features->len; i++)
            ck_assert_uint_le(g_array_index(features, Feature, i).line, 40);
    }
}
END_TEST

Suite *term_suite(void)
{
    Suite *suite = suite_create("term");
    TCase *tests = tcase_create("term");
    tcase_add_loop_test(tests, a_time_is_read_on_the_deadlines_clock, 0, G_N_ELEMENTS(times));
    tcase_add_loop_test(tests, a_bad_setting_is_named, 0, G_N_ELEMENTS(bad_settings));
    tcase_add_loop_test(tests, a_documents_name_says_how_well_it_suits, 0, G_N_ELEMENTS(documents));
    tcase_add_loop_test(tests, a_fingerprint_ignores_spelling_but_not_meaning, 0,
                        G_N_ELEMENTS(statements));
    tcase_add_test(tests, any_text_has_a_fingerprint_of_its_own_lines);
    suite_add_tcase(suite, tests);
    return suite;
}
