/* A report in words. */
#include "expr/number.h"
#include "grader/lab/report/page.h"

#include <math.h>

enum { MAX_FINDINGS_SHOWN = 8, MAX_LINES_SHOWN = 40 };

static void print_findings(const Page *page, const Report *report)
{
    for (guint i = 0; i < MIN(report->findings->len, MAX_FINDINGS_SHOWN); i++) {
        const Finding *finding = report->findings->pdata[i];
        page_print(page, TONE_PLAIN, "\n");
        page_finding(page, finding);
        const char *picture = report->map ? report->map : report->launcher;
        if (i == 0 && picture) {
            page_print(page, TONE_PLAIN, "\n");
            page_block(page, TONE_PLAIN, 4, picture, MAX_LINES_SHOWN);
        }
    }
    if (report->findings->len > MAX_FINDINGS_SHOWN)
        page_print(page, TONE_QUIET, "\n... and %u more\n",
                   report->findings->len - MAX_FINDINGS_SHOWN);
}

static void print_shapes(const Page *page, const Report *report)
{
    if (report->failing_shape)
        page_print(page, TONE_PLAIN, "\nSmallest failing shape: %s\n", report->failing_shape);
    if (!report->shapes || !*report->shapes)
        return;
    g_autofree char *shapes = g_strjoinv(", ", report->shapes);
    page_wrap(page, TONE_QUIET, 0, "%sRight on %s", report->failing_shape ? "" : "\n", shapes);
    if (report->unlaunched)
        page_wrap(page, TONE_WARN, 0, "Never launched, and so not checked: %s", report->unlaunched);
}

static void print_goals(const Page *page, const Report *report)
{
    if (report->n_goals == 0 || !report->measured_shape)
        return;
    page_print(page, TONE_HEADING, "\nGoals\n");
    for (const GoalResult *goal = report->goals; goal != report->goals + report->n_goals; goal++) {
        g_autofree char *result = goal_result_text(goal);
        page_print(page, goal->met ? TONE_GOOD : TONE_BAD, "  [%c] ", goal->met ? 'x' : ' ');
        page_print(page, TONE_PLAIN, "%s\n", goal->text);
        page_print(page, TONE_QUIET, "      %s\n", result);
    }
}

static void print_metrics(const Page *page, const Report *report)
{
    page_print(page, TONE_HEADING, "\nMeasured at %s\n", report->measured_shape);
    uint32_t count, shown = 0;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++) {
        if (isnan(report_measure(report, 0, metric->key)))
            continue;
        g_autofree char *value = report_metric_text(report, metric);
        page_print(page, TONE_QUIET, "%*s%-19s", shown % 2 ? 6 : 2, "", metric->label);
        page_print(page, TONE_PLAIN, "%14s%s", value, ++shown % 2 ? "" : "\n");
    }
    if (shown % 2)
        page_print(page, TONE_PLAIN, "\n");
    const Resources *used = &report->resources;
    if (used->device)
        page_wrap(page, TONE_QUIET, 2,
                  "On the %s, an SM holds %u block%s of %s, limited by %s. Each has %u threads and "
                  "%u bytes of shared memory; %u bytes spill.",
                  used->device, used->blocks_per_sm, used->blocks_per_sm == 1 ? "" : "s",
                  used->kernel, used->limiter, used->block_threads, used->shared_bytes,
                  used->spill_bytes);
}

/* Right-aligned, and blank for nothing. */
static void print_cell(const Page *page, int width, double value)
{
    g_autofree char *text = value > 0 ? number_format(value, 3) : g_strdup("");
    page_print(page, TONE_PLAIN, " %*s", width, text);
}

static void print_lines(const Page *page, const Report *report)
{
    page_print(page, TONE_HEADING, "\nBy line\n");
    page_print(page, TONE_QUIET, "%18s%7s%10s%14s%10s\n%6s%12s%7s%10s%7s%7s%10s\n", "warp", "SIMD",
               "divergent", "sectors per", "bank", "line", "instr.", "%", "branches", "load",
               "store", "conflicts");
    for (uint32_t line = 1; line < report->n_lines; line++) {
        const SimtCounters *counters = &report->lines[line];
        if (counters->warp_instructions == 0)
            continue;
        page_print(page, TONE_QUIET, "%6u", line);
        print_cell(page, 11, (double)counters->warp_instructions);
        print_cell(page, 6, 100 * report_measure(report, line, "simd_efficiency"));
        print_cell(page, 9, (double)counters->divergent_branches);
        print_cell(page, 6, report_measure(report, line, "sectors_per_request"));
        print_cell(page, 6, report_measure(report, line, "store_sectors_per_request"));
        print_cell(page, 9,
                   (double)(counters->shared_load_conflicts + counters->shared_store_conflicts));
        g_autofree char *text = page_source_line(page, line, 58);
        page_print(page, TONE_PLAIN, "  %s\n", text);
    }
}

static void print_score(const Page *page, const Report *report)
{
    page_print(page, TONE_PLAIN, "\n");
    if (report->origin == ORIGIN_STARTER && report->verdict != VERDICT_PASS)
        page_print(page, TONE_WARN, "This is the unchanged starter, which earns no points.\n");
    if (report->origin == ORIGIN_SOLUTION)
        page_print(page, TONE_QUIET, "This is the provided solution.\n");
    const Tone tone = report->verdict == VERDICT_PASS ? TONE_GOOD : TONE_BAD;
    page_print(page, report->needs_review ? TONE_WARN : tone, "%s", verdict_name(report->verdict));
    if (report->needs_review)
        page_print(page, TONE_PLAIN, ": no score yet; in grading, the instructor reviews it\n");
    else
        page_print(page, TONE_PLAIN, ": %g of %g point%s\n", report->score, report->max_score,
                   report->max_score == 1 ? "" : "s");
}

void report_render(const Report *report, const ReportView *view, TextSink sink, void *data)
{
    g_auto(Page) page = page_open(view->file_name, view->source, sink, data);
    page_print(&page, TONE_HEADING, "%s", view->file_name);
    page_print(&page, TONE_PLAIN, " (lab %s): %s\n", report->lab ? report->lab : "gemm",
               verdict_summary(report->verdict));
    print_findings(&page, report);
    page_output(&page, report->output);
    print_shapes(&page, report);
    const bool is_right = report->verdict == VERDICT_PASS || report->verdict == VERDICT_GOAL_MISSED;
    if (is_right)
        print_goals(&page, report);
    if (report->measured_shape && (is_right || view->per_line))
        print_metrics(&page, report);
    if (report->measured_shape && view->per_line)
        print_lines(&page, report);
    print_score(&page, report);
}

static void append_text(G_GNUC_UNUSED Tone tone, const char *text, void *data)
{
    g_string_append(data, text);
}

char *report_text(const Report *report, const ReportView *view)
{
    GString *text = g_string_new(NULL);
    report_render(report, view, append_text, text);
    return g_string_free(text, FALSE);
}
