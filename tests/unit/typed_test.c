#include "tests/unit/suites.h"

#include "expr/typed.h"
#include "tests/unit/soup.h"

#include <math.h>
#include <string.h>

static const Asked plain = { "", FALSE, FALSE }, size = { "", TRUE, TRUE },
                   warps = { "warps", TRUE, TRUE }, threads = { "threads", TRUE, TRUE },
                   ways = { "ways", TRUE, TRUE }, stages = { "stages", TRUE, TRUE },
                   flops = { "FLOP", TRUE, FALSE }, bytes = { "B", TRUE, FALSE },
                   mean_bytes = { "B", FALSE, FALSE }, kilobytes = { "KB", FALSE, FALSE },
                   gigabytes = { "GB", FALSE, FALSE }, intensity = { "FLOP/B", FALSE, FALSE },
                   rate = { "TFLOP/s", FALSE, FALSE }, micros = { "us", FALSE, FALSE },
                   percent = { "%", FALSE, FALSE };

/* A row holds one or more spellings, between bars, of the same thing. */
typedef struct {
    const Asked *asked;
    const char *spellings, *outcome;
} Row;

// clang-format off
static const Row numbers[] = {
    { &intensity, "20|= 20|20.| 20 |20.0|+20|２０|٢٠|twenty|'20'|`20`|**20**|$20$|(20)|2e1|0x14|20\r\n|\u200b20", "20 FLOP/B" },
    { &intensity, "20 flops per byte|20 FLOP/B|20FLOPs/Byte.|20 ops/byte|20 (FLOP/B)|20 [flop / b]|20 FLOP B⁻¹|20 GFLOP/GB", "20 FLOP/B" },
    { &intensity, "ridge = 20|ridge: 60/3 = 20 FLOP/B|about 20|approx. 20|it's 20|the answer is 20|60T/3T|60 TFLOP/s / 3 TB/s|60e12 ÷ 3e12", "20 FLOP/B" },
    { &intensity, "~0.25|≈ .25|1/4|1/4 FLOP/B|¼|0,25|0,250|0.25f|2^-2|2⁻²|\\frac{1}{4}|8192 FLOP / 32768 B|8,192 FLOP / 32,768 B|1 flop per 4 bytes", "0.25 FLOP/B" },
    { &threads, "1024|1 024|1\u202f024|1,024|1'024|1_024|32x32|32 × 32 threads|2^10|2**10|2¹⁰|1024 threads per block|1024 threads/SM|1Ki|32*32 = 1024", "1,024 threads" },
    { &threads, "1,024,000|1.024.000|1 024 000|10,24,000|1,024,000.0|1.024.000,0|1.024M|1.024 million|1024 thousand", "1,024,000 threads" },
    { &threads, "2k|2K threads", "2,000 threads or 2,048 threads" },
    { &threads, "1536|2048*75%|min(2048,1536)|min(2,048, 1,536)|3(256+256)", "1,536 threads" },
    { &warps, "24 warps|24 active warps|24 Warps in total|24 warps in a block|ceil(750/32)|⌈750/32⌉|750/32 = 24|3 times 8|768 threads / 32", "24 warps" },
    { &warps, "(750+31)/32|(750 + 32 - 1)/32|(750+(32-1))/32|(31+750)/32|(20+7)/8*8|(100+31)/32 * ((180+31)/32)|781 // 32|ceil_div(750, 32)|56 % 32|56%32|56 mod 32|gcd(48, 72)", "24 warps" },
    { &warps, "24 (rounded up)|24 (textbook)|24 warps (3 x 8)|24 warps of 32 threads|24 warps diverge|24, because 750/32 > 23|750/32 = 23.4, so 24|23.4 rounds up to 24|3 blocks = 24 warps|I think there are 24", "24 warps" },
    { &size, "block 21|bank #21|Row 21|it is column 21", "21" },
    { &plain, "(4+1)/2|2½|2 ½|2 1/2|2 1⁄2|2¹⁄₂|2 ⅟₂|⁵⁄₂|⁵/₂|5⁄2|2\\frac{1}{2}|5 - 2½|2 × 1¼|10/2²|log₂(32)/2", "2.5" },
    { &intensity, "19 ⁹⁄₁₀|19⁹⁄₁₀|19 ⁹/₁₀ FLOP/B|19 9/10|19\u20099⁄10|about 19 18/20|ridge = 19 \\dfrac{9}{10}", "19.9 FLOP/B" },
    { &intensity, "2·2·5|2·10¹|4 · 5|25-5", "20 FLOP/B" },
    { &threads, "32·32", "1,024 threads" },
    { &plain, "-2½", "-2.5" },
    { &plain, "1 024/2048", "0.5" },
    { &percent, "87½%|87 1/2 %", "87.5%" },
    { &bytes, "2*6400*sizeof(float)|6400 * sizeof( double )|12800 floats = 51200 bytes|51200 B (50 KiB)", "51,200 B" },
    { &percent, "87.5% (7 blocks)|87.5 % (56/64)", "87.5%" },
    { &warps, "0|none|zero|-0|0 warps", "0 warps" },
    { &ways, "32-way|32 way bank conflict|32x|32×|32 times", "32 ways" },
    { &stages, "3 stages|3 stage", "3 stages" },
    { &size, "80|T = 80|T ≥ 80|at least 80|4*20|80 elements", "80" },
    { &flops, "2*4096^3|2 x 4096^3|2x4096x4096x4096|2·4096³|2*4,096**3|137,438,953,472 FLOPs|2*N^3 = 2*4096^3", "137,438,953,472 FLOP" },
    { &flops, "137.4G|137.4 GFLOP|137,4 gflops|137.4 billion|137.4 G FLOPs|1.374e11|1.374E+11|1.374 e11|1.374 × 10¹¹|1.374x10^11|1.374\\times10^{11}|0.1374 teraflops", "137,400,000,000 FLOP" },
    { &bytes, "51200|51200B|51,200 bytes|50 KiB|2*80*80*4 B|51200 bytes of shared memory|51200/1024 = 50 KiB", "51,200 B" },
    { &bytes, "50 KB|50kb|50 kilobytes|50K", "50,000 B or 51,200 B" },
    { &kilobytes, "50", "50 KB" },
    { &gigabytes, "512 GiB|549.756|549.756G|549756 MB|0.549756 TB|2^39 B|549,755,813,888 B|256 GiB + 256 GiB|8*4096^3 = 549.756 GB", "549.756 GB" },
    { &rate, "0.75|750 GFLOP/s|750 gflops per second|0.25 FLOP/B * 3 TBps|7.5e11 FLOP/sec", "0.75 TFLOP/s" },
    { &micros, "4.1 µs|4.1μs|4,1 us|4100 ns|0.0041 ms|4.1e-6 s|4.1 microseconds|24 − 19.9 us|4.1\\,\\mu s", "4.1 us" },
    { &percent, "87.5|87.5%|87,5 %|87.5 percent|87.5 per cent|87.5％|7/8*100|7/8*100%|100*7/8 %|100% - 12.5%|56/64 = 87.5%|87.5% of warps|87.5\\%", "87.5%" },
    { &percent, "7/8|0.875|⅞|1,792/2,048|56 warps / 64 warps|7 us / 8 us", "87.5% or 0.875%" },
    { &percent, "0.875%", "0.875%" },
    { &plain, "2730.67|2,730.67|2.730,67|2730,67|2730.67x|2730.67…", "2,730.67" },
    { &plain, "25%|sqrt(1/16)|√0.0625|1 GB / 4 GB", "0.25" },
};

static const Row refusals[] = {
    { &plain, "|  |.|\"\"", "blank" },
    { &plain, "2,731|2,731x|2,731/2", "2731 or 2.731" },
    { &gigabytes, "549,756|549,756 GB", "549756 or 549.756" },
    { &mean_bytes, "1,125|1,125 B", "1125 or 1.125" },
    { &bytes, "2,048 KB|2,048k", "2048 or 2.048" },
    { &plain, "1,2,3|1.2.3|12,34.5|0,123,456", "cannot tell which number" },
    { &plain, "1/0|1/(2-2)", "divides by zero" },
    { &plain, "1e999|9^9^9|sqrt(-1)", "too large" },
    { &plain, "20 21|20, 21|7% 3|(2)3|2 4096", "give one value" },
    { &plain, "20 or 21|2N^3|nan|inf|lots|twenty-four|48 out of 64", "cannot read" },
    { &plain, "75 (48/64)|2.5½|2 ³⁄₂|2^3 ½", "before the bracket" },
    { &plain, "1010₂|2¹⁰⁄4|19 ₉|9/₁₀", "cannot read the character" },
    { &plain, "19 11/10|19.5 1/2", "give one value" },
    { &intensity, "19·9|19·9 FLOP/B|ridge ≈ 19·9|1·99×10¹|1·99e1|2.10^1|2.10¹", "a decimal point or a product" },
    { &intensity, "19-21|19.5–20.5 FLOP/B", "not a range" },
    { &plain, "2ⁿ", "cannot read 'n'" },
    { &plain, "24 (in thousands)|24 (times eight)|24 (so twice that)", "before the bracket" },
    { &warps, "3 warps (x 8 blocks)|3 rows (24 warps)", "before the bracket" },
    { &warps, "warp 3|3 rows of 8 warps|sizeof(long)", "cannot read" },
    { &warps, "3 warps, so 24 warps|3, so 24", "two different values" },
    { &plain, "gcd(1.5, 3)|7 mod 0", "no real number" },
    { &plain, "2*|(2|2^|x =|3 -", "stops short" },
    { &plain, "20 = 40|1:4", "two different values" },
    { &plain, "<20|2)|20#", "did not expect" },
    { &plain, "20 +- 1", "margin" },
    { &plain, "!= 20", "value itself" },
    { &plain, "1/2(3+1)", "add brackets" },
    { &plain, "20\033[2J", "U+001B" },
    { &plain, "20 ± 1", "'±'" },
    { &plain, "\xff", "UTF-8" },
    { &plain, "1 GB + 2 s", "unlike units" },
    { &percent, "1 - 25%|100-25%", "the % belongs" },
    { &percent, "48 warps|4 us", "asks for a percentage" },
    { &intensity, "20 GB|20 FLOP|20 B/FLOP|20%|20 warps", "asks for FLOP/B" },
    { &threads, "24 warps|4 thread blocks|50%|4 KB", "asks for threads" },
    { &bytes, "8192 floats|8192 loads", "asks for B" },
    { &rate, "67 TFLOPS", "FLOPs is a count" },
    { &flops, "137 GFLOP/s", "FLOPs is a count" },
    { &size, "80x80|80 × 80", "80 or 6400" },
    { &micros, "4m", "write the unit out" },
    { &gigabytes, "3.35k", "write the unit out" },
};

static const Row formulas[] = {
    { &flops, "2*N^3|2N^3|2n^3|2 N³|2*N**3|2 x N^3|2xN^3|2N^{3}|2N^3 FLOPs|F(N) = 2N^3|2N^3 = 1.37e11|2\\cdot N^3.", "2*N^3" },
    { &plain, "2NT|2 N T|2nt|2xNxT|2·N·T|2NT elements|2(N)(T)", "2*N*T" },
    { &bytes, "8N^3/T|8N^3/T bytes|8N³÷T B|\\frac{8N^3}{T}", "8*N^3/T" },
    { &intensity, "T/4|T / 4 FLOP/B|I = 2N^3/(8N^3/T) = t/4", "T/4" },
    { &intensity, "BMBN/(2(BM+BN))|bm bn/[2(bm+bn)]|B_M*B_N/(2*(B_M+B_N))|BMxBN/(2x(BM+BN))", "BM*BN/(2*(BM + BN))" },
    { &plain, "(N/T)^2|(n/t)²", "(N/T)^2" },
    { &plain, "(N/T)(N/T)", "N/T*(N/T)" },
    { &plain, "ceil(N/T)^2|⌈N/T⌉²|((N+T-1)/T)^2|((N + (T-1))/T)^2, since C rounds down", "ceil(N/T)^2" },
    { &plain, "-N^2 - (T - 1)", "-N^2 - (T - 1)" },
    { &plain, "0,25T", "0.25*T" },
};

static const Row bad_formulas[] = {
    { &plain, "BMBN/2(BM+BN)|1/4T|N/T N/T", "add brackets" },
    { &plain, "2MNK|O(N^3)", "with N, T, BM and BN" },
    { &plain, "2B", "no unit" },
    { &plain, "2N3|(N/T)2", "operator" },
    { &plain, "1,024N", "without its comma" },
    { &plain, "N/0|N/(T-T)", "divides by zero" },
    { &flops, "2N^3 bytes", "must be in FLOP" },
};
// clang-format on

static const char *const symbols[] = { "N", "T", "BM", "BN" };

typedef char *(*Reader)(const char *text, const Asked *asked, GError **error);

static char *read_number(const char *text, const Asked *asked, GError **error)
{
    TypedNumber number;
    return typed_number(text, asked, &number, error) ? typed_number_text(&number, asked) : NULL;
}

static char *read_formula(const char *text, const Asked *asked, GError **error)
{
    g_autoptr(Formula) formula = typed_formula(text, asked, symbols, G_N_ELEMENTS(symbols), error);
    return formula ? formula_text(formula) : NULL;
}

static void check_row(const Row *row, Reader read, gboolean readable)
{
    g_auto(GStrv) spellings = g_strsplit(row->spellings, "|", -1);
    g_autoptr(GString) misread = g_string_new(NULL);
    for (char **text = spellings; *text; text++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *got = read(*text, row->asked, &error);
        if (readable ? g_strcmp0(got, row->outcome) != 0
                     : got || !strstr(error->message, row->outcome))
            g_string_append_printf(misread, "\n  '%s' gave: %s", *text, got ? got : error->message);
    }
    ck_assert_msg(!misread->len, "wanted '%s', but%s", row->outcome, misread->str);
}

START_TEST(numbers_are_read_as_people_type_them)
{
    check_row(&numbers[_i], read_number, TRUE);
}
END_TEST

START_TEST(unclear_numbers_are_refused_with_the_cause)
{
    check_row(&refusals[_i], read_number, FALSE);
}
END_TEST

START_TEST(formulas_are_read_as_people_type_them)
{
    check_row(&formulas[_i], read_formula, TRUE);
}
END_TEST

START_TEST(unclear_formulas_are_refused_with_the_cause)
{
    check_row(&bad_formulas[_i], read_formula, FALSE);
}
END_TEST

START_TEST(deep_and_long_answers_are_refused)
{
    static const char *const nestings[][3] = {
        { "(", "1", ")" },   { "1^", "1", "" }, { "sqrt ", "1", "" },
        { "1+1+", "1", "" }, { "⅞⅞⅞", "", "" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(nestings); i++)
        for (guint count = 50; count <= 500000; count *= 100) {
            g_autofree char *text =
                soup_nest(nestings[i][0], nestings[i][1], nestings[i][2], count);
            g_autoptr(GError) error = NULL;
            ck_assert_ptr_null(read_number(text, &plain, &error));
            ck_assert_msg(strstr(error->message, " too "), "%s", error->message);
        }
}
END_TEST

START_TEST(the_calculator_keeps_track_of_units)
{
    static const char *const sums[][2] = {
        { "60 TFLOP/s / 3 TB/s", "20 FLOP/B" },
        { "549.76 GB / 3 TB/s", "0.183253 s (183.3 ms)" },
        { "65,536 / (34 * 256)", "7.52941" },
        { "48 KB / 3", "16,000 B, or with K as 1024, 16,384 B" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(sums); i++) {
        g_autofree char *result = typed_calculate(sums[i][0], NULL);
        ck_assert_pstr_eq(result, sums[i][1]);
    }
}
END_TEST

/* A formula's echo must mean what the formula means. */
static gboolean echo_is_faithful(const char *text, guint *read)
{
    static const double point[] = { 7, 3, 5, 11 };
    g_autoptr(Formula) formula = typed_formula(text, &plain, symbols, 4, NULL);
    if (!formula || strpbrk(text, "%Kk"))
        return TRUE;
    g_autofree char *echo = formula_text(formula);
    g_autoptr(Formula) again = typed_formula(echo, &plain, symbols, 4, NULL);
    const double want = formula_value(formula, point);
    ++*read;
    return again && (isnan(want) || fabs(formula_value(again, point) - want) <= 1e-9 * fabs(want));
}

START_TEST(random_text_is_read_or_refused)
{
    static const char *const pieces[] = {
        "1",    "2",         "024", "0",       "N",      "t",    "BM",          ",",
        ".",    " ",         "e",   "x",       "(",      ")",    "+",           "-",
        "*",    "/",         "^",   "²",       "½",      "%",    "=",           "~",
        "KB",   "k",         "per", "warps",   "FLOP",   "min(", "ceil",        "\\frac",
        "{",    "}",         "_",   "'",       "about ", "×",    " (a remark)", " of ",
        " so ", " because ", "mod", "sizeof(", "gcd(",   "row ", NULL
    };
    const Asked *const asked[] = { &plain, &threads, &kilobytes, &percent, &intensity };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    guint read = 0;
    for (guint round = 0; round < 80000; round++) {
        g_autofree char *text = soup_new(random, pieces, 8);
        g_autoptr(GError) error = NULL;
        g_autofree char *number = read_number(text, asked[round % G_N_ELEMENTS(asked)], &error);
        g_free(typed_calculate(text, NULL));
        if (!number == !error || !g_utf8_validate(number ? number : error->message, -1, NULL) ||
            !echo_is_faithful(text, &read))
            ck_abort_msg("'%s'", text);
    }
    ck_assert_uint_gt(read, 2000);
}
END_TEST

Suite *typed_suite(void)
{
    Suite *suite = suite_create("typed");
    TCase *tests = tcase_create("typed");
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, numbers_are_read_as_people_type_them, 0, G_N_ELEMENTS(numbers));
    tcase_add_loop_test(tests, unclear_numbers_are_refused_with_the_cause, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_loop_test(tests, formulas_are_read_as_people_type_them, 0, G_N_ELEMENTS(formulas));
    tcase_add_loop_test(tests, unclear_formulas_are_refused_with_the_cause, 0,
                        G_N_ELEMENTS(bad_formulas));
    tcase_add_test(tests, deep_and_long_answers_are_refused);
    tcase_add_test(tests, the_calculator_keeps_track_of_units);
    tcase_add_test(tests, random_text_is_read_or_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
