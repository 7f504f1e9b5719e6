/* The pieces that a lab report, a GPU's report, a trace and the TUI's lab screen are written from.
 * Each appends to `document`. */
#pragma once

#include "grader/lab/report/report.h"

enum { REPORT_WIDTH = 79, REPORT_FINDINGS_ON_SCREEN = 50 };

/* A block to write a report in. Away from a screen it is at most REPORT_WIDTH wide. */
Document *report_begin(Document *document, const ReportView *view);

/* A source line, counted from 1, without its indentation and cut to `width` characters. The caller
 * frees it. */
char *report_source_line(const ReportView *view, uint32_t line, guint width);

/* Lines are numbered through the file and then its own headers (toolchain/gather.h). These give the
 * number that a line has in its file, and a copy of a message that names such lines' files. */
uint32_t report_own_line(const ReportView *view, uint32_t line);
char *report_name_lines(const ReportView *view, const char *message);

/* A shape as "n=65536" if the view has a lab, and otherwise as it is. The caller frees it. */
char *report_shape_words(const ReportView *view, const char *shape);

/* For a table by line: names the file of a row, if the row before is in another. */
void report_write_file_heading(Document *document, const ReportView *view, uint32_t previous,
                               uint32_t line);

/* A finding with the lines that it is about, and its advice. */
Document *report_write_finding(Document *document, const Finding *finding, const ReportView *view);

/* The findings, the example and the map of a wrong result, and what the code printed. */
void report_write_findings(Document *document, const Report *report, const ReportView *view);

/* The verdict, and then those. */
void report_write_outcome(Document *document, const Report *report, const ReportView *view);

/* What a kernel printed; nothing for NULL or "". */
void report_write_output(Document *document, const char *output, const ReportView *view);

/* A goal's check box. `met` is NULL until it has been judged, and `detail` may be NULL. */
void report_write_goal(Document *document, const char *text, const bool *met, const char *detail,
                       const ReportView *view);

/* Whether any of report_metrics was measured, and is not hidden from the view. */
bool report_has_metrics(const Report *report, const ReportView *view);

/* Right, whether or not it meets the goals. `report` may be NULL here and in the next. */
static inline bool report_is_right(const Report *report)
{
    return report && (report->verdict == VERDICT_PASS || report->verdict == VERDICT_GOAL_MISSED);
}

/* Only code in which the interpreter found no fault goes to a real GPU. */
static inline bool report_allows_gpu(const Report *report)
{
    return report_is_right(report) || (report && report->verdict == VERDICT_UNSUPPORTED);
}

/* The ink that a verdict is shown in. */
Ink report_ink(const Report *report);
