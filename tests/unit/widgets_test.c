#include "tests/unit/suites.h"

#include "base/document/page.h"
#include "tui/pictures/explorer.h"
#include "tui/pictures/lanes.h"
#include "tui/pictures/pictures.h"
#include "tui/widgets/plot.h"

#include "answers/access.h"

#include <locale.h>

static char *rich_text(const Rich *rich)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < rich_width(rich); i++)
        cell_write(rich_cells(rich)[i], text);
    return g_string_free(text, FALSE);
}

static void in_utf8(void)
{
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
}

static void in_ascii(void)
{
    setlocale(LC_CTYPE, "C");
}

static const struct {
    int width;
    const char *markdown, *expected;
} layouts[] = {
    { 12, "one two\nthree four five", "one two\nthree four\nfive\n" },
    { 4, "abcdefghij", "abcd\nefgh\nij\n" },
    { 5, "漢字漢字", "漢字\n漢字\n" },
    { 20, "# Title\ntext\n\nmore", "Title\n\ntext\n\nmore\n" },
    { 12, "- one two three\n- four\n  - five", "• one two\n  three\n• four\n  • five\n" },
    { 20, "9. a\n10. b", "9. a\n10. b\n" },
    { 20, "- a\n\n- b", "• a\n\n• b\n" },
    { 10, "> one two three", "│ one two\n│ three\n" },
    { 18, "```cuda\n  int a = b + c + d;\n\n}\n```", "│   int a = b + c\n┊       + d;\n│\n│ }\n" },
    { 20, "| a | b |\n|---|--:|\n| one | 22 |", "a     b\n───  ──\none  22\n" },
    { 14, "| a | b |\n|---|---|\n| one two three | x |",
      "a            b\n───────────  ─\none two      x\nthree\n" },
    { 40, "k<<<1, 2>>> &amp; [a](b)", "k<<<1, 2>>> & a (b)\n" },
    { 20, "a\033[2Jb", "a\uFFFD[2Jb\n" },
};

START_TEST(markdown_is_laid_out)
{
    g_autoptr(Page) page = page_new(layouts[_i].width);
    page_markdown(page, layouts[_i].markdown);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (int row = 0; row < page_height(page); row++) {
        g_autofree char *line = rich_text(page_at(page, row));
        g_string_append_printf(shown, "%s\n", g_strchomp(line));
    }
    ck_assert_str_eq(shown->str, layouts[_i].expected);
}
END_TEST

static const struct {
    const char *markdown, *plain, *html;
} renderings[] = {
    { "a **b** `c<d`", "a b c<d\n", "<p>a <b>b</b> <code>c&lt;d</code></p>\n" },
    { "<script>x</script>", "<script>x</script>\n", "<p>&lt;script&gt;x&lt;/script&gt;</p>\n" },
    { "[a](javascript:b)", "a\n(javascript:b)\n", "<p>a<small> (javascript:b)</small></p>\n" },
    { "3. e\u0301\033", "3. e\u0301\uFFFD\n",
      "<ol start=3><li><bdi>e\u0301\uFFFD</bdi></li>\n</ol>" },
    { "```\nint a = b + c + d;\n```", "    int a = b + c + d;\n",
      "<pre>int a = b + c + d;\n</pre>\n" },
};

/* A file keeps every character, long words and code whole, whatever the locale. */
START_TEST(one_document_becomes_a_file_and_a_web_page)
{
    in_ascii();
    g_autoptr(Document) document = document_new();
    document_markdown(document, renderings[_i].markdown);
    g_autofree char *plain = document_plain(document, 12), *html = document_html(document);
    ck_assert_str_eq(plain, renderings[_i].plain);
    ck_assert_str_eq(html, renderings[_i].html);
}
END_TEST

START_TEST(only_markdown_is_read_as_markdown)
{
    g_autoptr(Document) document = document_new();
    document_markdown(document_text(document, INK_PLAIN, "%s", "2*N*N `x` "), "*is* `y`");
    g_autofree char *plain = document_plain(document, 80);
    ck_assert_str_eq(plain, "2*N*N `x` is y\n");
}
END_TEST

START_TEST(any_markdown_fits_its_width)
{
    static const char *const pieces[] = {
        "word ", "\n", "\n\n", "- ", "1. ",  "> ",   "```\n", "`", "**", "# ", "| a | b |\n|-|-|\n",
        "|",     "漢", "\xff", "\t", "    ", "[x](", ")"
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 14; i++)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(Page) roomy = page_new(60), cramped = page_new(g_rand_int_range(random, 0, 8));
        page_markdown(cramped, text->str);
        page_markdown(roomy, text->str);
        for (int row = 0; row < page_height(roomy); row++)
            ck_assert_msg(rich_width(page_at(roomy, row)) <= 60, "too wide: %s", text->str);
    }
}
END_TEST

START_TEST(cuda_is_coloured_by_token)
{
    g_autoptr(Page) page = page_of_cuda("if (threadIdx.x < 1.5f) /* a\r\nif */ iffy(\"\\\"//\");");
    ck_assert_int_eq(page_height(page), 2);
    const Cell *first = rich_cells(page_at(page, 0)), *second = rich_cells(page_at(page, 1));
    ck_assert_uint_eq(first[0].ink, INK_KEYWORD);
    ck_assert_uint_eq(first[4].ink, INK_ACCENT);
    ck_assert_uint_eq(first[21].ink, INK_NUMBER);
    ck_assert_int_eq(rich_width(page_at(page, 0)), 28);
    ck_assert_uint_eq(second[0].ink, INK_FAINT);
    ck_assert_uint_eq(second[6].ink, INK_PLAIN);
    ck_assert_uint_eq(second[14].ink, INK_CODE);
    ck_assert_uint_eq(second[17].ink, INK_PLAIN);
}
END_TEST

START_TEST(another_locale_gets_ascii)
{
    in_ascii();
    g_autoptr(Rich) rich = rich_of(INK_PLAIN, "✓✗ 2 × 10³² ≥ 5 µs ▸━·╰");
    g_autofree char *text = rich_text(rich);
    ck_assert_str_eq(text, "+x 2 x 10^32 >= 5 us >=.+");
}
END_TEST

START_TEST(a_log_plot_puts_decades_evenly)
{
    g_auto(Canvas) canvas = canvas_new(49, 24);
    const Plot plot = plot_begin(canvas, (Axis){ 1, 100, 0, "x" }, (Axis){ 1, 100, 0, "y" });
    plot_mark(&plot, 10, 10, INK_PLAIN, "m", NULL);
    plot_mark(&plot, 1e9, 0, INK_PLAIN, "e", NULL);
    ck_assert_uint_eq(canvas_at(plot.field, 20, 10)->c, 'm');
    ck_assert_uint_eq(canvas_at(plot.field, 40, 20)->c, 'e');
}
END_TEST

static const int stops[] = { 1, 4, 16 };
static const struct {
    Knob knob;
    int steps, expected;
} knob_moves[] = {
    { { .value = 100, .low = 32, .high = 1024, .step = 32 }, 1, 128 },
    { { .value = 100, .low = 32, .high = 1024, .step = 32 }, -1, 96 },
    { { .value = 992, .low = 32, .high = 1024, .step = 32 }, 8, 1024 },
    { { .value = 5, .low = 1, .high = 16, .stops = stops }, -1, 4 },
    { { .value = 4, .low = 1, .high = 16, .stops = stops }, -8, 1 },
    { { .value = 5, .low = 1, .high = 16, .stops = stops }, 8, 16 },
};

START_TEST(a_slider_steps_to_its_stops)
{
    Knob knob = knob_moves[_i].knob;
    knob_step(&knob, knob_moves[_i].steps);
    ck_assert_int_eq(knob.value, knob_moves[_i].expected);
}
END_TEST

START_TEST(the_bank_picture_agrees_with_the_solver)
{
    for (guint stride = 0; stride <= 34; stride++) {
        AccessQuery warp = { .lanes = LANES, .bytes = 1U << _i };
        LaneAccess access = { .mask = G_MAXUINT32, .bytes = warp.bytes };
        for (guint lane = 0; lane < LANES; lane++)
            access.address[lane] = warp.address[lane] = (guint64)lane * stride * warp.bytes;
        g_autoptr(Page) page = page_new(80);
        access_map_banks(page, &access);
        g_autofree char *headline = rich_text(page_at(page, 0));
        g_autofree char *passes = g_strdup_printf(": %u pass", access_banks(&warp).wavefronts);
        ck_assert_msg(strstr(headline, passes), "stride %u: %s", stride, headline);
        ck_assert_int_eq(g_str_has_prefix(headline, "No "), access_banks(&warp).ways == 1);
    }
}
END_TEST

/* Line 2 loops over 3 and 4; warp 0 skips line 4, and warp 1 leaves a trip sooner. */
START_TEST(warps_are_lined_up_trip_by_trip)
{
    static const char *const paths[] = { "1232325", "123425" };
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(TraceStep));
    for (uint32_t warp = 0; warp < 2; warp++)
        for (const char *line = paths[warp]; *line; line++) {
            const TraceStep step = { SIMT_EVENT_LINE, .warp = warp, .line = (uint32_t)(*line - '0'),
                                     .mask = 1 };
            g_array_append_val(steps, step);
        }
    g_autoptr(GArray) moments = moments_from_steps(steps);
    g_autoptr(GString) seen = g_string_new(NULL);
    for (guint i = 0; i < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        g_string_append_printf(seen, "%u%s%s ", moment->line, moment->masks[0] ? "a" : "",
                               moment->masks[1] ? "b" : "");
    }
    ck_assert_str_eq(seen->str, "1ab 2ab 3ab 4b 2ab 3a 2a 5ab ");
}
END_TEST

/* In `keys`, a word in angle brackets is a key's name; anything else is typed. */
static const struct {
    const char *keys, *expected;
} edits[] = {
    { "ac <Left> b", "abc" },
    { "b <Home> a <End> c", "abc" },
    { "2×3 <Left> <Backspace> *", "2*3" },
    { "abc <^A> <Del> <Backspace>", "bc" },
    { "1.5*4096 <^W> 2", "1.5*2" },
    { "1.5*4096 <Alt-b> <Alt-b> <Alt-f> <^K>", "1.5" },
    { "ab <^U> c <^Y> <^Y>", "cabab" },
    { "draft <Up>", "second" },
    { "draft <Up> <Up> <Up>", "first" },
    { "draft <Up> <Down> <Down>", "draft" },
};

static void press(LineEditor *editor, const char *keys)
{
    g_auto(GStrv) words = g_strsplit(keys, " ", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strndup(*word + 1, MAX(strlen(*word), 2) - 2);
        const Key key = **word == '<' ? (Key){ .name = name } : (Key){ KEY_PASTED, .text = *word };
        ck_assert(line_editor_key(editor, &key));
    }
}

START_TEST(keys_edit_the_line)
{
    g_autoptr(LineEditor) editor = line_editor_new();
    line_editor_remember(editor, "first");
    line_editor_remember(editor, "second");
    press(editor, edits[_i].keys);
    ck_assert_str_eq(line_editor_text(editor), edits[_i].expected);
}
END_TEST

START_TEST(typing_replaces_an_offered_line_and_moving_keeps_it)
{
    g_autoptr(LineEditor) editor = line_editor_new();
    line_editor_offer(editor, "80");
    press(editor, "75");
    ck_assert_str_eq(line_editor_text(editor), "75");
    line_editor_offer(editor, "80");
    press(editor, "<Left> 1");
    ck_assert_str_eq(line_editor_text(editor), "810");
}
END_TEST

START_TEST(a_paste_is_one_harmless_line_or_is_refused_whole)
{
    g_autoptr(LineEditor) editor = line_editor_new();
    line_editor_key(editor, &(Key){ KEY_PASTED, .text = " 1\t+\n2\033\r\n" });
    ck_assert_str_eq(line_editor_text(editor), "1 + 2\uFFFD");
    g_autofree char *flood = g_strnfill(LINE_EDITOR_LIMIT, '9');
    line_editor_key(editor, &(Key){ KEY_PASTED, .text = flood });
    ck_assert_str_eq(line_editor_text(editor), "1 + 2\uFFFD");
}
END_TEST

START_TEST(a_long_line_scrolls_to_its_cursor)
{
    g_autoptr(LineEditor) editor = line_editor_new();
    g_autoptr(Rich) shown = rich_new();
    press(editor, "0123456789 <Left>");
    line_editor_show(editor, shown, 4, NULL);
    g_autofree char *text = rich_text(shown);
    ck_assert_str_eq(text, "6789");
    ck_assert(rich_cells(shown)[3].ink & INK_CURSOR);
}
END_TEST

Suite *widgets_suite(void)
{
    TCase *cases = tcase_create("widgets");
    tcase_add_checked_fixture(cases, in_utf8, in_ascii);
    tcase_set_timeout(cases, 30);
    tcase_add_loop_test(cases, markdown_is_laid_out, 0, G_N_ELEMENTS(layouts));
    tcase_add_loop_test(cases, one_document_becomes_a_file_and_a_web_page, 0,
                        G_N_ELEMENTS(renderings));
    tcase_add_test(cases, only_markdown_is_read_as_markdown);
    tcase_add_test(cases, any_markdown_fits_its_width);
    tcase_add_test(cases, cuda_is_coloured_by_token);
    tcase_add_test(cases, another_locale_gets_ascii);
    tcase_add_test(cases, a_log_plot_puts_decades_evenly);
    tcase_add_loop_test(cases, a_slider_steps_to_its_stops, 0, G_N_ELEMENTS(knob_moves));
    tcase_add_loop_test(cases, the_bank_picture_agrees_with_the_solver, 0, 5);
    tcase_add_test(cases, warps_are_lined_up_trip_by_trip);
    tcase_add_loop_test(cases, keys_edit_the_line, 0, G_N_ELEMENTS(edits));
    tcase_add_test(cases, typing_replaces_an_offered_line_and_moving_keeps_it);
    tcase_add_test(cases, a_paste_is_one_harmless_line_or_is_refused_whole);
    tcase_add_test(cases, a_long_line_scrolls_to_its_cursor);
    Suite *suite = suite_create("widgets");
    suite_add_tcase(suite, cases);
    return suite;
}
