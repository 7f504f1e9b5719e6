#include "tests/unit/suites.h"

#include "tests/unit/mutate.h"
#include "toolchain/host_use.h"
#include "toolchain/log.h"
#include "toolchain/rewrite.h"
#include "toolchain/source.h"

#include <string.h>

static CudaSource *source_of(const char *text)
{
    return cuda_source_new(text, strlen(text));
}

/* Every name that starts with `keep` must stay, and every one that starts with `drop` must go. */
static const char *const programs[] = {
    "int keep1; int keep2() { return keep1; } void solve() { keep2(); } int drop1() { return 0; }",
    "struct keep1 { int x; }; struct drop1 { int y; } drop2; __global__ void keep2(keep1) {}",
    "namespace n { int keep1, other; int drop1[2] = { 1, 2 }; } void solve() { n::keep1++; }",
    "template <class T = int> T keep1(T); template <> int keep1<int>(int keep2); keep1<int> solve;",
    "struct keep1 {}; std::map<int, keep1> drop1; void solve(keep1) {}",
    "enum { keep1, keep2 = 3 }; enum drop1 { drop2 }; void solve() { return keep2; }",
    "#define M(x) keep1(x)\nint keep1(int); int drop1(int); void solve() { M(1); }",
    "#define K __global__ void\nK keep1() {} void drop1() { \"}\"; '}'; /* } */ }",
    "static_assert(keep1); constexpr int keep1 = 1; auto drop1 = [](int) { return 1; };",
    "void drop1() {\n#if A\n if (drop2) {\n#else\n if (drop3) {\n#endif\n } } void solve(keep1) {}",
    "typedef void (*keep1)(int); using keep2 = keep1; using drop1 = int; void solve(keep2) {}",
    "struct keep1 { keep1(); }; keep1::keep1() : a{ 1 }, keep2(2) {} void solve(keep1); int drop1;",
};

static guint count_of(const char *text, const char *word)
{
    guint count = 0;
    for (const char *p = text; (p = strstr(p, word)); p++)
        count++;
    return count;
}

START_TEST(only_what_is_reached_stays)
{
    g_autoptr(CudaSource) source = source_of(programs[_i]);
    const char *trimmed = source->trimmed.text;
    const guint kept_in_dropped = count_of(programs[_i], "keep1> drop");
    ck_assert_msg(count_of(trimmed, "keep") == count_of(programs[_i], "keep") - kept_in_dropped &&
                      count_of(trimmed, "drop") == 0,
                  "%s", trimmed);
}
END_TEST

#define BYTES(text)           \
    {                         \
        text, sizeof text - 1 \
    }
static const struct {
    const char *bytes;
    gsize length;
} savings[] = {
    BYTES("#if 1\n#endif\n"),
    BYTES("\xef\xbb\xbf#if 1\r\n#endif\r\n"),
    BYTES("#if 1\r#endif\r"),
    BYTES("\xff\xfe#\0i\0f\0 \0001\0\r\0\n\0#\0e\0n\0d\0i\0f\0\r\0\n\0"),
    BYTES("\xfe\xff\0#\0i\0f\0 \0001\0\n\0#\0e\0n\0d\0i\0f\0\n"),
};

START_TEST(every_way_of_saving_reads_the_same)
{
    g_autoptr(CudaSource) source = cuda_source_new(savings[_i].bytes, savings[_i].length);
    ck_assert_str_eq(source->trimmed.text, "#if 1\n#endif\n");
}
END_TEST

START_TEST(defined_kernels_are_listed)
{
    g_autoptr(CudaSource) source =
        source_of("__global__ void declared(int);\n"
                  "template <int T> __global__ void __launch_bounds__(256)\n"
                  "gemm(const float *__restrict__ A /* left */,\n Pair<int, 2> p) {}\n"
                  "extern \"C\" __global__ void none(void) {}\n");
    const Outline *outline = &source->outline;
    ck_assert_uint_eq(outline->kernels->len, 2);
    ck_assert(outline_kernel(outline, "gemm")->definition->is_template);
    ck_assert(!outline_kernel(outline, "none")->definition->is_template);
    ck_assert_uint_eq(outline_definition_line(outline, "gemm"), 3);
    ck_assert_uint_eq(outline_definition_line(outline, "declared"), 0);
}
END_TEST

static void check_lines_are_kept(const char *text)
{
    g_autoptr(CudaSource) source = source_of(text);
    g_autofree char *rewritten = rewrite_source(&source->trimmed, TRUE);
    g_autoptr(GPtrArray) warnings = diagnostics_new();
    host_use_warn(&source->outline, warnings);
    ck_assert_uint_eq(count_of(rewritten, "\n"), count_of(source->text, "\n"));
}

START_TEST(damaged_files_keep_their_lines)
{
    static const char *const pieces[] = {
        "{",
        "}",
        "(",
        ")",
        "<",
        ">",
        ";",
        "\"",
        "'",
        "/*",
        "\\\n",
        "R\"(",
        "\n#if 0\n",
        "\n#else\n",
        "\n#endif\n",
        "\n#define ",
        "\n#include <",
        "\n#line ",
        " throw ",
        " __shared__ ",
        " operator",
        " namespace ",
        " template ",
        " __global__ ",
    };
    g_autofree char *styles = NULL;
    ck_assert(g_file_get_contents("tests/cases/compile/styles.txt", &styles, NULL, NULL));
    g_auto(GStrv) files = g_strsplit(styles, "\n=== ", -1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < 4000; i++) {
        g_autofree char *text =
            mutate_text(random, files[i % g_strv_length(files)], pieces, G_N_ELEMENTS(pieces));
        check_lines_are_kept(text);
    }
}
END_TEST

START_TEST(a_long_run_of_one_piece_is_read)
{
    static const char *const pieces[] = { "(", "a<", "{", "namespace a ", "#if 1\n", "int a;\n" };
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 200000)
        g_string_append(text, pieces[_i]);
    check_lines_are_kept(text->str);
}
END_TEST

Suite *source_suite(void)
{
    Suite *suite = suite_create("source");
    TCase *tests = tcase_create("source");
    tcase_add_loop_test(tests, only_what_is_reached_stays, 0, G_N_ELEMENTS(programs));
    tcase_add_loop_test(tests, every_way_of_saving_reads_the_same, 0, G_N_ELEMENTS(savings));
    tcase_add_test(tests, defined_kernels_are_listed);
    tcase_add_test(tests, damaged_files_keep_their_lines);
    tcase_add_loop_test(tests, a_long_run_of_one_piece_is_read, 0, 6);
    suite_add_tcase(suite, tests);
    return suite;
}
