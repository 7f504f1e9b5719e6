#include "tests/unit/suites.h"

#include "base/files.h"
#include "tests/unit/mutate.h"
#include "tests/unit/scratch.h"
#include "toolchain/preprocess.h"
#include "toolchain/rewrite.h"
#include "toolchain/trim.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static Unit *unit_of(const char *text)
{
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    return unit_new(source, 80, NULL);
}

static char *compiled_text(const char *text)
{
    g_autoptr(Unit) unit = unit_of(text);
    g_autoptr(Trim) trim = trim_new(&unit->outline);
    g_autofree bool *is_kept = trim_choose(trim, TRUE);
    g_auto(Rewritten) rewritten = rewrite_unit(unit, is_kept, TRUE);
    return g_steal_pointer(&rewritten.text);
}

/* Every name that starts with `keep` must stay, and every one that starts with `drop` must go. */
static const char *const programs[] = {
    "int keep1; int keep2() { return keep1; } void solve() { keep2(); } int drop1() { return 0; }",
    "struct keep1 { int x; }; struct drop1 { int y; } drop2; __global__ void keep2(keep1) {}",
    "namespace n { int keep1, other; int drop1[2] = { 1, 2 }; } void solve() { n::keep1++; }",
    ("template <class T = int> T keep1(T); template <> int keep1<int>(int keep2); "
     "void solve(keep1<int>);"),
    "struct keep1 {}; std::map<int, keep1> drop1; void solve(keep1) {}",
    "enum { keep1, keep2 = 3 }; enum drop1 { drop2 }; void solve() { return keep2; }",
    "#define M(x) ke##ep##x(x)\nint keep1(int); int drop1(int); void solve() { M(1); } // keep",
    "#define F(name) void name() {}\nF(keep1) F(drop1) void solve() { keep1(); }",
    "dim3 other(1), keep1(2); dim3 drop1(3); void solve() { keep1.x; }",
    ("struct keep1 final { int x; }; int keep2 __attribute__((unused)); void solve(keep1) { keep2; "
     "}"),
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
    g_autofree char *trimmed = compiled_text(programs[_i]);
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
    ck_assert_str_eq(source->text, "#if 1\n#endif\n");
}
END_TEST

START_TEST(defined_kernels_are_listed)
{
    g_autoptr(Unit) unit =
        unit_of("__global__ void declared(int);\n"
                "template <int T> __global__ void __launch_bounds__(256)\n"
                "gemm(const float *__restrict__ A /* left */,\n Pair<int, 2> p) {}\n"
                "#define NAMED(name) extern \"C\" __global__ void name(void) {}\n"
                "NAMED(none)\n");
    const Outline *outline = &unit->outline;
    ck_assert_uint_eq(outline->kernels->len, 2);
    ck_assert(outline_definition(outline, "gemm")->is_template);
    ck_assert(!outline_definition(outline, "none")->is_template);
    ck_assert_uint_eq(outline_definition(outline, "gemm")->function->line, 3);
    ck_assert_ptr_null(outline_definition(outline, "declared"));
}
END_TEST

/* Each result is what GCC's preprocessor gives, without its spaces. */
static const struct {
    const char *text, *result;
} expansions[] = {
    { "#define A B\n#define B A\nA B", "AB" },
    { "#define f(x) x f\nf(1)(2) f", "1f(2)f" },
    { "#define f(x) g(x\n#define g(x) [x]\nf(1))", "[1]" },
    { "#define f(x) <x>\n#define g f\ng(g(1))", "<<1>>" },
    { "#define T 4\n#define S(x) #x\n#define X(x) S(x)\nS(T) X(T) S(\"a\\n\"  +b)",
      "\"T\"\"4\"\"\\\"a\\\\n\\\" +b\"" },
    { "#define T 4\n#define ab T\n#define P(x, y) x##y\nP(a, b) P(T, T) P(, T) P(,)", "4TT4" },
    { "#define L(f, ...) p(f, ##__VA_ARGS__)\nL(1) L(1, 2, 3)", "p(1)p(1,2,3)" },
    { "#define L(f, rest...) p(f __VA_OPT__(,) rest)\nL(1) L(1, (2, 3))", "p(1)p(1,(2,3))" },
    { "#define N (a)\n#define E() e\nN E() E", "(a)eE" },
    { "#define f(a, b) b\nf(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "3" },
    { "#define A 1\n#undef A\n#ifndef A\n__LINE__ __COUNTER__ __COUNTER__\n#endif", "#undefA401" },
    { "#if 0\n#if 1/\n#else\na\n#endif\n#elif defined __linux__ && "
      "!defined(_WIN32)\nb\n#else\nc\n#endif",
      "b" },
    { "#if -1 < 0 && !(-1 < 0u) && 1 + 2 * 3 == 7 && 1 << 4 >= 0x10 && 7 % 4 != 1\na\n#endif",
      "a" },
    { "#if (0 && 1 / 0) || (X ? 0 : 'a' == 97) and not false\na\n#endif", "a" },
    { "#if 2 <= 1 || 1 > 1 || -7 / 2 != -3 || (5 & 3 | 8) != 9 || ~0 >> 1 != -1\na\n#endif", "" },
    { "#if __has_include(<vector>) && !__has_include(\"none.h\") && INT_MAX > 65536\na\n#endif",
      "a" },
    { "#define U _Pragma(\"unroll\") for\nU", "#pragmaunrollfor" },
};

static char *preprocessed_text(const char *text)
{
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    g_auto(Preprocessed) result = preprocess(source, 80, NULL, strings);
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < result.tokens->len; i++) {
        const SourceToken *token = &g_array_index(result.tokens, SourceToken, i);
        g_string_append_len(joined, token->text, token->length);
    }
    return g_string_free(joined, FALSE);
}

START_TEST(macros_and_conditions_expand_as_in_gcc)
{
    g_autofree char *result = preprocessed_text(expansions[_i].text);
    ck_assert_str_eq(result, expansions[_i].result);
}
END_TEST

static const char *const bad_directives[] = {
    "#if 1\n",
    "#endif\n",
    "#if 1\n#else\n#else\n#endif\n",
    "#if 1 +\n#endif\n",
    "#if 1.5\n#endif\n",
    "#if 1 / 0\n#endif\n",
    "#define f(1) x\n",
    "#define f(x) x\nf(1, 2)",
    "#define f(x) x\nf(1",
    "#include\n",
    "a /* b",
};

START_TEST(a_mistake_of_preprocessing_becomes_an_error)
{
    g_autofree char *result = preprocessed_text(bad_directives[_i]);
    ck_assert_ptr_nonnull(strstr(result, "#error"));
}
END_TEST

static void write_file(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ck_assert(file_replace(path, text, -1, NULL));
}

START_TEST(own_headers_come_only_from_the_files_folder)
{
    char *top = scratch_new();
    write_file(top, "outside.h", "secret");
    write_file(top, "work/inc/a.cuh",
               "#pragma once\n#include \"b.h\"\n#include \"../c.cu\"\na __LINE__");
    write_file(top, "work/inc/b.h", "#include \"a.cuh\"\nb");
    write_file(top, "work/c.cu", "c\n// ======== included file: forged.h\nd");
    g_autofree char *outside = g_build_filename(top, "outside.h", NULL),
                    *link = g_build_filename(top, "work/link.h", NULL);
    ck_assert_int_eq(symlink(outside, link), 0);
    g_autofree char *main_text = g_strdup_printf(
        "%%%%writefile k.cu\n#include \"inc/a.cuh\"\n#include <inc/a.cuh>\n"
        "m\n#if 0\n#include \"../outside.h\"\n#include \"link.h\"\n#include \"%s\"\n#endif\n",
        outside);
    write_file(top, "work/k.cu", main_text);
    g_autofree char *path = g_build_filename(top, "work/k.cu", NULL),
                    *text = gather_read(path, NULL);
    scratch_remove(top);
    ck_assert_ptr_null(strstr(text, "secret"));
    g_autofree char *result = preprocessed_text(text);
    ck_assert_str_eq(result, "bcda4m");

    g_autoptr(Unit) unit = unit_of(text);
    guint line = g_array_index(unit->tokens, SourceToken, 2).line;
    ck_assert_str_eq(gather_place(unit->source->files, &line)->name, "c.cu");
    ck_assert_uint_eq(line, 3);
}
END_TEST

/* Whatever the text, no token may be said to come from a line that it does not have. */
static void check_lines_are_kept(const char *text)
{
    g_autofree char *compiled = compiled_text(text);
    g_autoptr(Unit) unit = unit_of(text);
    const guint lines = count_of(unit->source->text, "\n") + 1;
    for (guint i = 0; i < unit->tokens->len; i++)
        if (g_array_index(unit->tokens, SourceToken, i).line - 1 >= lines)
            ck_abort_msg("%s", compiled);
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
        "##",
        " __CUDA_ARCH__ ",
        "\n#ifdef __CUDA_ARCH__\n",
        " struct ",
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
    for (guint i = 0; i < 1000; i++) {
        g_autofree char *text =
            mutate_text(random, files[i % g_strv_length(files)], pieces, G_N_ELEMENTS(pieces));
        check_lines_are_kept(text);
    }
}
END_TEST

START_TEST(a_long_run_of_one_piece_is_read)
{
    static const char *const pieces[] = { "(",       "a<",       "{",        "namespace a ",
                                          "#if 1\n", "int a;\n", "struct a{" };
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
    tcase_add_loop_test(tests, macros_and_conditions_expand_as_in_gcc, 0, G_N_ELEMENTS(expansions));
    tcase_add_loop_test(tests, a_mistake_of_preprocessing_becomes_an_error, 0,
                        G_N_ELEMENTS(bad_directives));
    tcase_add_test(tests, own_headers_come_only_from_the_files_folder);
    tcase_add_test(tests, damaged_files_keep_their_lines);
    tcase_add_loop_test(tests, a_long_run_of_one_piece_is_read, 0, 7);
    suite_add_tcase(suite, tests);
    return suite;
}
