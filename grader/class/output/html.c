#include "grader/class/output/html.h"

#include "base/text.h"
#include "grader/class/output/results.h"
#include "grader/class/output/statistics.h"

#include <math.h>
#include <string.h>

enum { MOST_RANKED = 12 };

static const char STYLE[] =
    ":root{color-scheme:light dark;--line:#8884;--quiet:#6b7280;--right:#2f7fc1;--partly:#9cc7ea;"
    "--wrong:#d9662b;--blank:#8883}"
    "@media(prefers-color-scheme:dark){:root{--quiet:#a3aab5}}"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}"
    "h1{font-size:1.6rem;margin:0}h2{font-size:1.2rem;margin:2.2rem 0 .5rem}"
    "p,.quiet{color:var(--quiet)}p{margin:.3rem 0 .7rem}code{font-size:.92em}"
    "table{border-collapse:collapse;width:100%}"
    "th,td{text-align:left;vertical-align:top;padding:.3rem .7rem .3rem 0;"
    "border-bottom:1px solid var(--line)}td{overflow-wrap:anywhere}"
    "td:first-child{min-width:9rem}.n{text-align:right;white-space:nowrap;width:1%}"
    "td.w{white-space:nowrap}ul{margin:0;padding-left:1.1rem}summary{cursor:pointer;margin:.6rem 0}"
    ".tiles{display:flex;flex-wrap:wrap;gap:.7rem;margin-top:1.2rem}"
    ".tiles div{flex:1 1 6rem;border:1px solid var(--line);border-radius:.5rem;padding:.6rem .9rem}"
    ".tiles b{display:block;font-size:1.6rem}.tiles .alert{border:2px solid var(--wrong)}"
    ".chart{display:flex;gap:.4rem;align-items:flex-end;text-align:center;font-size:.85rem}"
    ".chart div{flex:1}.chart i{display:block;background:var(--right);min-height:1px}"
    ".bar{display:flex;height:.9rem;margin-top:.25rem;min-width:8rem}"
    ".key{display:inline-block;width:.8rem;height:.8rem;margin:0 .3rem 0 .6rem}"
    ".r{background:var(--right)}.p{background:var(--partly)}.x{background:var(--wrong)}"
    ".b{background:var(--blank)}*{print-color-adjust:exact}";

/* Appends markup, with every argument escaped. */
static G_GNUC_PRINTF(2, 3) void put(GString *html, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(html, markup);
}

/* Appends other people's text, which cannot then turn the direction of ours. */
static void put_text(GString *html, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(g_string_append(g_string_append(html, "<bdi>"), escaped), "</bdi>");
}

static void put_student(GString *html, const Record *record)
{
    g_autofree char *link = g_uri_escape_string(record->feedback, "@", TRUE);
    if (*link)
        g_string_append_printf(html, "<a href=\"feedback/%s\">", link);
    put_text(html, record->student);
    g_string_append(html, *link ? "</a>" : "");
}

static void put_tile(GString *html, const char *value, const char *label, gboolean alert)
{
    put(html, "<div class=\"%s\"><b>%s</b>%s</div>", alert ? "alert" : "", *value ? value : "-",
        label);
}

static void put_summary(GString *html, const Results *results)
{
    const Summary summary = results_summary(results);
    put(html, "<h1>%s</h1>\n<p>Marks are out of %s.</p>\n<div class=\"tiles\">",
        results_text(results, "title"), points_text(json_number(results->run, "max", 0)).text);
    put_tile(html, points_text(summary.count[STATUS_GRADED]).text, "graded", FALSE);
    put_tile(html, points_text(summary.count[STATUS_REVIEW]).text, "for review",
             summary.count[STATUS_REVIEW] > 0);
    put_tile(html, points_text(summary.count[STATUS_MISSING]).text, "missing", FALSE);
    put_tile(html, points_text(summary.late).text, "late", FALSE);
    put_tile(html, points_text(summary.mean).text, "mean", FALSE);
    put_tile(html, points_text(summary.median).text, "median", FALSE);
    g_string_append(html, "</div>\n");
}

static void put_items(GString *html, const GPtrArray *list, const char *class)
{
    for (guint i = 0; i < list->len; i++) {
        put(html, "<li class=\"%s\">", class);
        put_text(html, list->pdata[i]);
    }
}

static void put_remarks(GString *html, const Record *record)
{
    g_string_append(html, "<ul>");
    put_items(html, record->reviews, "");
    if (record->status == STATUS_MISSING)
        g_string_append(html, "<li>nothing was handed in");
    if (record->late)
        g_string_append(html, "<li>handed in late");
    if (record->excused)
        g_string_append(html, "<li>excused, so left out of the sheet to upload");
    put_items(html, record->notes, record->status == STATUS_REVIEW ? "quiet" : "");
    g_string_append(html, "</ul>");
}

static void put_name_cells(GString *html, const Record *record)
{
    g_string_append(html, "<tr><td>");
    put_student(html, record);
    g_string_append(html, "<td>");
    put_text(html, record->name);
}

/* Those with `status` who have something to remark on, under `heading` (markup). */
static void put_attention(GString *html, const Results *results, Status status, const char *heading)
{
    guint count = 0;
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        if (record->status != status || !record_is_remarkable(record))
            continue;
        if (count++ == 0)
            g_string_append_printf(
                html, "%s<table><tr><th>Student<th style=\"width:11rem\">Name<th>Why\n", heading);
        put_name_cells(html, record);
        g_string_append(html, "<td style=\"width:65%\">");
        put_remarks(html, record);
        g_string_append_c(html, '\n');
    }
    g_string_append(html, count ? "</table>\n" : "");
}

static void put_distribution(GString *html, const Statistics *statistics)
{
    guint most = 1;
    for (guint i = 0; i < N_BANDS; i++)
        most = MAX(most, statistics->bands[i]);
    g_string_append(html, "<h2>Score distribution</h2>\n<p>Graded students by their share of the "
                          "points, in percent.</p>\n<div class=\"chart\">");
    for (guint i = 0; i < N_BANDS; i++)
        put(html, "<div>%u<i style=\"height:%upx\"></i>%u-%u</div>", statistics->bands[i],
            140 * statistics->bands[i] / most, i * 100 / N_BANDS,
            (i + 1) * 100 / N_BANDS - (i + 1 < N_BANDS));
    g_string_append(html, "</div>\n");
}

/* The wording of a part, or of one of its mistakes, on a line of its own. */
static void put_wording(GString *html, const Results *results, const char *part,
                        const char *mistake)
{
    g_autofree char *key = g_strjoin(" ", part, mistake, NULL);
    const char *text = json_string(json_member(results->run, "wording"), key);
    if (text)
        put(html, "<br><small class=quiet>%s</small>", text);
}

static void put_parts(GString *html, const Results *results, const GPtrArray *parts, guint most)
{
    g_string_append(html, "<table><tr><th>Part<th style=\"width:30%\"><th class=n>Right<th class=n>"
                          "Partly<th class=n>Wrong<th class=n>Blank\n");
    for (guint i = 0; i < MIN(parts->len, most); i++) {
        const PartTally *part = parts->pdata[i];
        put(html, "<tr><td><code>%s</code>", part->id);
        put_wording(html, results, part->id, NULL);
        put(html,
            "<td><div class=bar><i class=r style=\"flex:%u\"></i>"
            "<i class=p style=\"flex:%u\"></i><i class=x style=\"flex:%u\"></i>"
            "<i class=b style=\"flex:%u\"></i></div><td class=n>%u<td class=n>%u<td class=n>%u"
            "<td class=n>%u\n",
            part->right, part->partly, part->wrong, part->blank, part->right, part->partly,
            part->wrong, part->blank);
    }
    g_string_append(html, "</table>\n");
}

static void put_difficulty(GString *html, const Results *results, const Statistics *statistics)
{
    if (statistics->parts->len == 0)
        return;
    g_string_append(html,
                    "<h2>Difficulty per part</h2>\n<p>The parts most often got wrong by those "
                    "who answered them:<i class=\"key r\"></i>right<i class=\"key p\"></i>"
                    "partly<i class=\"key x\"></i>wrong<i class=\"key b\"></i>blank. Wording is "
                    "quoted with the numbers of variant 0.</p>\n");
    put_parts(html, results, statistics->hardest, MOST_RANKED);
    put(html, "<details><summary>All %u parts, in course order</summary>\n",
        statistics->parts->len);
    put_parts(html, results, statistics->parts, G_MAXUINT);
    g_string_append(html, "</details>\n");
}

static void put_ranking(GString *html, const Results *results, const GPtrArray *groups,
                        const char *heading)
{
    if (groups->len == 0)
        return;
    g_string_append_printf(html, "%s<th class=n>Students\n", heading);
    for (guint i = 0; i < MIN(groups->len, MOST_RANKED); i++) {
        const Group *group = groups->pdata[i];
        put(html, "<tr><td class=w><code>%s</code><td>%s", group->where, group->what);
        put_wording(html, results, group->where, group->what);
        put(html, "<td class=n>%u\n", group->records->len);
    }
    g_string_append(html, "</table>\n");
}

static void put_labs(GString *html, const Statistics *statistics)
{
    if (statistics->labs->len == 0)
        return;
    g_string_append(html, "<h2>Labs</h2>\n<table><tr><th>Lab<th class=n>Handed in<th class=n>Pass"
                          "<th class=n>Goal missed<th class=n>Faulty<th class=n>Unchanged\n");
    for (guint i = 0; i < statistics->labs->len; i++) {
        const LabTally *lab = statistics->labs->pdata[i];
        put(html,
            "<tr><td><code>%s</code><td class=n>%u<td class=n>%u<td class=n>%u<td class=n>%u"
            "<td class=n>%u\n",
            lab->id, lab->handed_in, lab->passed, lab->missed, lab->faulty, lab->unchanged);
    }
    g_string_append(html, "</table>\n");
}

static void put_alike(GString *html, const GPtrArray *groups)
{
    if (groups->len == 0)
        return;
    g_string_append(html,
                    "<h2>Kernels that are the same</h2>\n<p>Apart from names, comments and "
                    "spacing; starters and provided kernels aside. Short kernels can agree by "
                    "chance. This changes no mark.</p>\n<table><tr><th>Lab<th>Students\n");
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        put(html, "<tr><td class=w><code>%s</code><td>", group->where);
        for (guint n = 0; n < group->records->len; n++)
            put_student(g_string_append(html, n ? ", " : ""), group->records->pdata[n]);
        g_string_append_c(html, '\n');
    }
    g_string_append(html, "</table>\n");
}

static void put_everyone(GString *html, const Results *results)
{
    put(html,
        "<h2>Students</h2>\n<details><summary>All %u, with links to their feedback</summary>\n"
        "<table><tr><th>Student<th>Name<th>Status<th class=n>Mark\n",
        results->records->len);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        put_name_cells(html, record);
        g_string_append_printf(html, "<td class=w>%s%s<td class=n>%s\n",
                               status_name(record->status), record->late ? ", late" : "",
                               points_text(record->total).text);
    }
    g_string_append(html, "</table></details>\n");
}

char *html_report(const Results *results)
{
    g_autoptr(Statistics) statistics = statistics_new(results);
    GString *html = g_string_new(NULL);
    put(html,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
        "<title>%s</title>\n",
        results_text(results, "title"));
    g_string_append_printf(html, "<style>%s</style>\n", STYLE);
    put_summary(html, results);
    put_attention(html, results, STATUS_REVIEW,
                  "<h2>For review</h2>\n<p>These have no total and are not in the sheet to upload. "
                  "Decide each with a row of <code>overrides.csv</code> (columns <code>"
                  "student,item,value,note</code>), such as <code>ada,gemm-tiled,7.5,checked by "
                  "hand</code> or <code>ada,total,accept</code>, and grade again.</p>\n");
    put_attention(html, results, STATUS_MISSING, "<h2>Missing</h2>\n");
    put_attention(html, results, STATUS_GRADED, "<h2>Graded, with a note</h2>\n");
    put_distribution(html, statistics);
    put_difficulty(html, results, statistics);
    put_ranking(html, results, statistics->mistakes,
                "<h2>Commonest mistakes</h2>\n<table><tr><th>Part<th>Mistake");
    put_labs(html, statistics);
    put_ranking(html, results, statistics->faults,
                "<h2>Commonest kernel faults</h2>\n<table><tr><th>Lab<th>Verdict");
    put_alike(html, statistics->alike);
    put_everyone(html, results);
    const char *compiler = results_text(results, "compiler");
    put(html, "<p>Marked by warptutor %s%s%s.</p>\n</html>\n", results_text(results, "program"),
        *compiler ? " with " : "", compiler);
    return g_string_free(html, FALSE);
}
