#include "grader/lab/report/report_text.h"

#include "base/document/page.h"
#include "base/text.h"
#include "expr/number.h"
#include "grader/lab/spec/lab.h"
#include "toolchain/gather.h"

#include <math.h>
#include <string.h>

enum {
    MAX_FINDINGS_SHOWN = 8,
    MAX_MAP_LINES = 40,
    MAX_OUTPUT_LINES = 20,
    MAX_LINES_ON_SCREEN = 60
};
enum { MAX_LINE_WIDTH = 200, MAX_QUOTE_WIDTH = 110 };

Document *report_begin(Document *document, const ReportView *view)
{
    Document *block = document_add(document, BLOCK_TEXT);
    block->width = view->on_screen ? 0 : REPORT_WIDTH;
    return block;
}

static char *shorten(const char *raw, guint width)
{
    g_autofree char *text = text_printable(raw);
    if (g_utf8_strlen(text, -1) <= (glong)width)
        return g_steal_pointer(&text);
    *g_utf8_offset_to_pointer(text, MAX(width, 3) - 3) = '\0';
    return g_strconcat(text, "...", NULL);
}

char *report_source_line(const ReportView *view, uint32_t line, guint width)
{
    const char *start = line && view->source ? view->source : "";
    for (; line > 1 && *start; line--) {
        start = strchrnul(start, '\n');
        start += *start != '\0';
    }
    g_autofree char *text = g_strndup(start, strcspn(start, "\n"));
    return shorten(g_strdelimit(g_strstrip(text), "\t", ' '), width);
}

/* Text whose lines must stay as they are, such as a map; at most `most` of them. */
static void write_verbatim(Document *document, Ink ink, const char *text, guint most,
                           const ReportView *view)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const guint count = g_strv_length(lines) - g_str_has_suffix(text, "\n");
    const guint shown = MIN(count, view->on_screen ? MAX_LINES_ON_SCREEN : most);
    for (guint i = 0; i < shown; i++) {
        g_autofree char *line = shorten(g_strchomp(lines[i]), MAX_LINE_WIDTH);
        document_line(document, ink, "%s", line);
    }
    if (shown < count)
        document_line(document, INK_FAINT, "... and more");
}

uint32_t report_own_line(const ReportView *view, uint32_t line)
{
    g_autoptr(GArray) files = gather_files(view->source ? view->source : "");
    gather_place(files, &line);
    return line;
}

char *report_name_lines(const ReportView *view, const char *message)
{
    g_autoptr(GArray) files = gather_files(view->source ? view->source : "");
    return gather_name_lines(files, message);
}

char *report_shape_words(const ReportView *view, const char *shape)
{
    Shape sizes;
    return view->lab && lab_parse_shape(view->lab, shape, &sizes, NULL)
               ? lab_shape_words(view->lab, &sizes)
               : g_strdup(shape);
}

void report_write_file_heading(Document *document, const ReportView *view, uint32_t previous,
                               uint32_t line)
{
    g_autoptr(GArray) files = gather_files(view->source ? view->source : "");
    const GatheredFile *file = gather_place(files, &line);
    if (file != gather_place(files, &previous))
        document_line(document, INK_BOLD, "%s:", file->name);
}

/* "work/tile.h:3:", where the main file is work/gemm.cu. */
static char *describe_place(const ReportView *view, uint32_t line)
{
    g_autoptr(GArray) files = gather_files(view->source ? view->source : "");
    const GatheredFile *file = gather_place(files, &line);
    const char *slash = strrchr(view->file_name, '/');
    const int kept = !*file->name                  ? (int)strlen(view->file_name)
                     : slash && *file->name != '/' ? (int)(slash + 1 - view->file_name)
                                                   : 0;
    return line ? g_strdup_printf("%.*s%s:%u:", kept, view->file_name, file->name, line)
                : g_strconcat(view->file_name, ":", NULL);
}

static void write_excerpt(Document *document, uint32_t line, const ReportView *view)
{
    g_autofree char *text =
        report_source_line(view, view->is_beside_source ? 0 : line, MAX_QUOTE_WIDTH);
    if (view->on_screen)
        document_code(document, "cuda", text);
    else if (*text)
        document_span(document_line(document, INK_FAINT, "%4u | ", report_own_line(view, line)),
                      INK_PLAIN, "%s", text);
}

Document *report_write_finding(Document *document, const Finding *finding, const ReportView *view)
{
    const bool is_error = finding->severity == SEVERITY_ERROR;
    const Ink ink = (is_error && finding->kind != VERDICT_UNSUPPORTED ? INK_BAD : INK_WARN);
    Document *block = document_add(document, BLOCK_TEXT), *body;
    g_autofree char *message = report_name_lines(view, finding->message);
    g_autofree char *advice = finding->advice ? report_name_lines(view, finding->advice) : NULL;
    if (view->on_screen) {
        body = document_item(block, ink | INK_BOLD, is_error ? "✗ " : "! ");
        g_autofree char *number = g_strdup_printf("Line %u: ", finding->line),
                        *place = report_name_lines(view, number);
        if (finding->line)
            document_span(body, ink | INK_BOLD, "%s", place);
        const int first = (int)strcspn(message, "\n"); /* what follows says why */
        document_span(body, INK_PLAIN, "%.*s", first, message);
        document_span(body, INK_BOLD, "%s", message + first);
        write_excerpt(body, finding->line, view);
    } else {
        g_autofree char *where = describe_place(view, finding->line);
        Document *place = document_line(block, INK_BOLD, "%s", where);
        document_span(place, ink, " %s", is_error ? verdict_name(finding->kind) : "warning");
        body = document_indent(block, 2);
        write_excerpt(body, MIN(finding->line, finding->other_line), view);
        if (finding->line != finding->other_line)
            write_excerpt(body, MAX(finding->line, finding->other_line), view);
        document_text(body, INK_PLAIN, "%s", message);
    }
    if (finding->advice)
        document_span(view->on_screen ? document_item(body, INK_ACCENT | INK_BOLD, "Try: ")
                                      : document_text(body, INK_PLAIN, "Hint: "),
                      INK_PLAIN, "%s", advice);
    return block;
}

void report_write_output(Document *document, const char *output, const ReportView *view)
{
    if (!output || !*output)
        return;
    document_heading(document, view->on_screen ? "It printed" : "Your code printed");
    write_verbatim(document_indent(document, 2), INK_PLAIN, output, MAX_OUTPUT_LINES, view);
}

void report_write_findings(Document *document, const Report *report, const ReportView *view)
{
    const guint most = view->on_screen ? REPORT_FINDINGS_ON_SCREEN : MAX_FINDINGS_SHOWN;
    const char *const pictures[] = { view->has_picture ? NULL : report->example,
                                     view->has_picture ? NULL : report->map, report->launcher };
    const char *said = NULL;
    for (guint i = 0; i < MIN(report->findings->len, most); i++) {
        Finding finding = *(const Finding *)report->findings->pdata[i];
        if (view->on_screen && g_strcmp0(finding.advice, said) == 0)
            finding.advice = NULL;
        else
            said = finding.advice;
        document_gap(document);
        report_write_finding(document, &finding, view)->marks = INK_TAG(view->finding_tag + (int)i);
        for (gsize p = 0; i == 0 && p < G_N_ELEMENTS(pictures); p++) {
            if (!pictures[p])
                continue;
            document_gap(document);
            write_verbatim(document_indent(document, view->on_screen ? 2 : 4), INK_CODE,
                           pictures[p], MAX_MAP_LINES, view);
        }
    }
    if (report->findings->len > most) {
        document_gap(document);
        document_line(document, INK_FAINT, "... and %u more", report->findings->len - most);
    }
    report_write_output(document, report->output, view);
}

Ink report_ink(const Report *report)
{
    if (report->verdict == VERDICT_PASS)
        return INK_GOOD;
    return report_is_right(report) || report->needs_review ? INK_WARN : INK_BAD;
}

void report_write_outcome(Document *document, const Report *report, const ReportView *view)
{
    const Ink ink = report_ink(report) | INK_BOLD;
    const char *summary = verdict_summary(report->verdict);
    if (view->on_screen)
        document_span(document_item(document, ink, report->verdict == VERDICT_PASS ? "✓ " : "✗ "),
                      ink, "%c%s.",
                      g_str_has_prefix(summary, "warptutor") ? *summary : g_ascii_toupper(*summary),
                      summary + 1);
    else
        document_span(document_line(document, INK_BOLD, "%s", view->file_name), INK_PLAIN,
                      " (lab %s): %s", report->lab ? report->lab : "gemm", summary);
    if (view->on_screen && report->origin == ORIGIN_STARTER && report->verdict != VERDICT_PASS)
        document_text(document, INK_PLAIN, "This is still the starter. Press e to edit it.");
    report_write_findings(document, report, view);
}

static void write_shapes(Document *document, const Report *report)
{
    document_gap(document);
    if (report->failing_shape)
        document_line(document, INK_PLAIN, "Smallest failing shape: %s", report->failing_shape);
    if (!report->shapes || !*report->shapes)
        return;
    g_autofree char *shapes = g_strjoinv(", ", report->shapes);
    document_text(document, INK_FAINT, "Right on %s", shapes);
    if (report->unlaunched)
        document_text(document, INK_WARN, "Never launched, and so not checked: %s",
                      report->unlaunched);
}

void report_write_goal(Document *document, const char *text, const bool *met, const char *detail,
                       const ReportView *view)
{
    const Ink ink = !met ? INK_FAINT : (*met ? INK_GOOD : INK_BAD) | INK_BOLD;
    const char *tick = !met || !*met ? " " : view->on_screen ? "✓" : "x";
    Document *goal = document_item(document, ink, "[%s] ", tick);
    if (!view->on_screen) {
        document_line(goal, INK_PLAIN, "%s", text);
        document_line(goal, INK_FAINT, "%s", detail);
        return;
    }
    document_span(goal, INK_PLAIN, "%s", text);
    if (met && !*met)
        document_span(goal, ink, ": not met");
    if (detail)
        document_span(goal, INK_FAINT, " (%s)", detail);
}

static void write_goals(Document *document, const Report *report, const ReportView *view)
{
    if (report->n_goals == 0 || !report->measured_shape)
        return;
    document_heading(document, "Goals");
    Document *list = document_indent(document, 2);
    for (const GoalResult *goal = report->goals; goal != report->goals + report->n_goals; goal++) {
        g_autofree char *result = goal_result_text(goal);
        report_write_goal(list, goal->text, &goal->met, result, view);
    }
}

static bool is_shown(const Report *report, const Metric *metric, const ReportView *view)
{
    return report_shows(view, metric->group) && !isnan(report_measure(report, 0, metric->key));
}

bool report_has_metrics(const Report *report, const ReportView *view)
{
    uint32_t count;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++)
        if (is_shown(report, metric, view))
            return true;
    return false;
}

static void write_metrics(Document *document, const Report *report, const ReportView *view)
{
    if (!report_has_metrics(report, view))
        return;
    document_heading(document, "Measured at %s", report->measured_shape);
    Document *body = document_indent(document, 2), *line = NULL;
    uint32_t count, shown = 0;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++) {
        if (!is_shown(report, metric, view))
            continue;
        g_autofree char *value = report_metric_text(report, metric);
        line = shown++ % 2 ? line : document_add(body, BLOCK_LINE);
        document_span(line, INK_FAINT, "%-19s", metric->label);
        document_span(line, INK_PLAIN, "%14s%6s", value, "");
    }
    if (report_shows(view, FIGURES_INTENSITY) && !isnan(report_measure(report, 0, "intensity")))
        document_text(body, INK_FAINT,
                      "Intensity is FLOPs over the bytes that the threads load from global memory, "
                      "whether or not a cache has them. Stores are not counted.");
    const Resources *used = &report->resources;
    if (used->device && report_shows(view, FIGURES_OCCUPANCY))
        document_text(body, INK_FAINT,
                      "Registers and occupancy are for the %s. There an SM holds %u block%s of %s, "
                      "limited by %s. Each has %u threads and "
                      "%u bytes of shared memory; %u bytes spill.",
                      used->device, used->blocks_per_sm, used->blocks_per_sm == 1 ? "" : "s",
                      used->kernel, used->limiter, used->block_threads, used->shared_bytes,
                      used->spill_bytes);
}

/* Right-aligned, and blank for nothing. */
static void write_figure(Document *row, int width, double value)
{
    g_autofree char *text = value > 0 ? number_format(value, 3) : g_strdup("");
    document_span(row, INK_PLAIN, " %*s", width, text);
}

static void write_lines(Document *document, const Report *report, const ReportView *view)
{
    document_heading(document, "By line");
    document_line(document, INK_FAINT, "%18s%7s%10s%14s%10s", "warp", "SIMD", "divergent",
                  "sectors per", "bank");
    document_line(document, INK_FAINT, "%6s%12s%7s%10s%7s%7s%10s", "line", "instr.", "%",
                  "branches", "load", "store", "conflicts");
    for (uint32_t line = 1, previous = 0; line < report->n_lines; line++) {
        const SimtCounters *counters = &report->lines[line];
        if (counters->warp_instructions == 0)
            continue;
        report_write_file_heading(document, view, previous, line);
        previous = line;
        Document *row = document_line(document, INK_FAINT, "%6u", report_own_line(view, line));
        write_figure(row, 11, (double)counters->warp_instructions);
        write_figure(row, 6, 100 * report_measure(report, line, "simd_efficiency"));
        write_figure(row, 9, (double)counters->divergent_branches);
        write_figure(row, 6, report_measure(report, line, "sectors_per_request"));
        write_figure(row, 6, report_measure(report, line, "store_sectors_per_request"));
        write_figure(row, 9,
                     (double)(counters->shared_load_conflicts + counters->shared_store_conflicts));
        g_autofree char *text = report_source_line(view, line, 58);
        document_span(row, INK_PLAIN, "  %s", text);
    }
    const uint64_t elsewhere = report->n_lines ? report->lines[0].warp_instructions : 0;
    g_autofree char *count = number_format((double)elsewhere, 3);
    if (elsewhere > report->counters.warp_instructions / 100)
        document_text(document, INK_FAINT,
                      "Another %s warp instructions belong to no line of yours, such as those in "
                      "code that the lab supplies.",
                      count);
}

static void write_score(Document *document, const Report *report)
{
    document_gap(document);
    if (report->origin == ORIGIN_STARTER && report->verdict != VERDICT_PASS)
        document_line(document, INK_WARN, "This is the unchanged starter, which earns no points.");
    if (report->origin == ORIGIN_SOLUTION)
        document_line(document, INK_FAINT, "This is the provided solution.");
    if (report->credit)
        document_text(document, INK_PLAIN, "%s", report->credit);
    if (report->doubt)
        document_text(document, INK_WARN, "%s", report->doubt);
    Document *line =
        document_line(document, report_ink(report), "%s", verdict_name(report->verdict));
    if (report->needs_review)
        document_span(line, INK_PLAIN, ": no score yet; in grading, the instructor reviews it");
    else
        document_span(line, INK_PLAIN, ": %g of %g point%s", report->score, report->max_score,
                      report->max_score == 1 ? "" : "s");
}

void report_write(Document *document, const Report *report, const ReportView *view)
{
    Document *block = report_begin(document, view);
    report_write_outcome(block, report, view);
    write_shapes(block, report);
    if (report_is_right(report))
        write_goals(block, report, view);
    if (report->measured_shape && (report_is_right(report) || view->per_line))
        write_metrics(block, report, view);
    if (report->measured_shape && view->per_line)
        write_lines(block, report, view);
    write_score(block, report);
}

char *report_text(const Report *report, const ReportView *view)
{
    g_autoptr(Document) document = document_new();
    report_write(document, report, view);
    return document_plain(document, REPORT_WIDTH);
}
