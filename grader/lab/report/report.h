/* What checking a file found, as data, as JSON and as text. Strings in a Report may hold a
 * learner's control characters; the rendered text is printable. */
#pragma once

#include "base/document/document.h"
#include "base/json.h"
#include "course/map.h"
#include "simt/simt.h"

/* Whose text the file is, apart from comments and white space. */
typedef enum { ORIGIN_OWN, ORIGIN_STARTER, ORIGIN_SOLUTION } Origin;

typedef struct {
    char *text;
    double value;             /* NaN if the kernel was not measured */
    double at_least, at_most; /* infinite when not given */
    bool met, is_percentage;
} GoalResult;

/* Of the launched kernel with the most registers, on `device`. */
typedef struct {
    char *device, *kernel; /* NULL if not measured */
    uint32_t registers, spill_bytes, shared_bytes, block_threads, blocks_per_sm;
    double occupancy; /* 0 to 1 */
    char *limiter;    /* "registers", "threads and blocks" */
} Resources;

typedef struct {
    char *lab;
    Verdict verdict;
    GPtrArray *findings; /* of Finding: the verdict's own first, then other errors, then warnings */
    Origin origin;
    double score, max_score;
    bool needs_review; /* unsupported, or a limit in seconds: the score is no mark */
    char *credit;      /* how partial credit gave the score, in sentences; or NULL */
    char *doubt;       /* why the kernel may deserve another score than that; or NULL */

    char **shapes;       /* those that were right, NULL-terminated */
    char *failing_shape; /* the smallest; or NULL, as are the next six */
    char *pattern;       /* of a wrong result: "edge_tiles", "transposed", "never_written", ... */
    char *map;           /* of a wrong result: lines of ASCII, with a legend */
    char *example;       /* of a wrong result: a small case, with its inputs, as lines of ASCII */
    char *launcher;      /* to paste into a file without `solve` */
    char *compiler_log;  /* for a compile error */
    char *output;        /* what the code printed on one shape */
    char *unlaunched;    /* the kernels that no shape launched: "a, b"; or NULL */
    char *compiler;      /* its version */

    char *measured_shape; /* NULL if there are no counters */
    double flops;         /* of that shape */
    SimtCounters counters;
    SimtCounters *lines; /* indexed by source line */
    uint32_t n_lines;
    GoalResult *goals;
    uint32_t n_goals;
    Resources resources;

    double compile_seconds, run_seconds;
} Report;

void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* A counter, or simd_efficiency, intensity, sectors_per_request (of loads),
 * store_sectors_per_request, flops, registers, spill_bytes, shared_bytes or occupancy; or an
 * expression over them. `line` is 0 for the total. NaN if it is unknown or was not measured. */
double report_measure(const Report *report, uint32_t line, const char *expression);

/* The measures worth showing side by side. */
typedef struct {
    const char *key;   /* for report_measure */
    const char *label; /* "sectors per load" */
    const char *unit;  /* "FLOP/B", "%" or "" */
    int better;        /* 1 if more is better, -1 if less is, and 0 if it depends */
    FigureGroup group;
} Metric;

const Metric *report_metrics(uint32_t *count);

/* "4 FLOP/B", "87.5%", or "-" if it was not measured. The caller frees it. */
char *report_metric_text(const Report *report, const Metric *metric);

/* "measured 0.25, needs at least 4"; the caller frees it. */
char *goal_result_text(const GoalResult *goal);

/* The object that `run --json` prints. */
cJSON *report_to_json(const Report *report);

/* The inverse. Absent keys are empty; an object without a known verdict is an error. */
Report *report_from_json(const cJSON *json, GError **error);

/* Prepares the JSON of a report or a trace for other programs: a `line` in one of the source's own
 * headers becomes the line there, with the header's name as `file`. It cannot then be read back. */
void report_json_name_files(cJSON *json, const char *source);

typedef struct {
    const char *file_name; /* as the reader knows it */
    const char *source;    /* to quote lines from; may be NULL */
    bool per_line;         /* add the table of counters by line */
    bool on_screen;        /* for the TUI, which names the file and the lab itself */
    bool is_beside_source; /* on a screen, so that a finding need not quote its line */
    bool has_picture; /* a puzzle's, which takes the place of a wrong result's map and example */
    const struct Lab *lab; /* to give shapes in words; may be NULL */
    int finding_tag;       /* on a screen: the first finding's tag, and the others count on */
    FigureGroups hidden;   /* figures that the reader has not been taught yet */
} ReportView;

static inline bool report_shows(const ReportView *view, FigureGroup group)
{
    return !figures_include(view->hidden, group);
}

/* The groups of figures that a lab's goals measure. */
FigureGroups report_goal_figures(const struct Lab *lab);

/* The groups of figures to leave out of a lab's reports: those that the course has not taught by
 * then, unless the lab's own goals measure them. A puzzle shows none. */
FigureGroups report_hidden_figures(const Course *course, const struct Lab *lab);

/* Appends the whole report. It holds no timings, so it is the same on every run. */
void report_write(Document *document, const Report *report, const ReportView *view);

/* The same as one plain string; the caller frees it. */
char *report_text(const Report *report, const ReportView *view);

/* A verdict's name as a person would say it: "wrong result". */
const char *verdict_words(Verdict verdict);

/* What a verdict means, in a few words: "threads race on the same memory". */
const char *verdict_summary(Verdict verdict);
