/* The lab's task and result, in words. */
#include "tui/model/runs.h"
#include "tui/screens/compare.h"
#include "tui/screens/lab.h"
#include "tui/screens/question_text.h"
#include "tui/widgets/markdown.h"

#include <math.h>

enum { MOST_BLOCK_LINES = 60, MOST_QUOTED_ROWS = 3 };

static void add_goal(Doc *doc, gboolean judged, gboolean met, const char *text, const char *detail)
{
    g_autoptr(Rich) box = rich_of(!judged ? INK_FAINT
                                  : met   ? INK_GOOD | INK_BOLD
                                          : INK_BAD | INK_BOLD,
                                  judged && met ? "[✓] " : "[ ] ");
    g_autoptr(Rich) words = rich_of(INK_PLAIN, text);
    if (judged && !met)
        rich_add(words, INK_BAD | INK_BOLD, ": not met");
    if (detail)
        rich_addf(words, INK_FAINT, " (%s)", detail);
    doc_wrap(doc, box, words);
}

static void add_goals(const LabScreen *screen, Doc *doc)
{
    const Report *report = screen->report;
    doc_heading(doc, "Goal");
    add_goal(doc, report && !report->needs_review, lab_report_is_right(report),
             "Right on every shape, with no fault", NULL);
    for (uint32_t i = 0; i < screen->lab->n_goals; i++) {
        const GoalResult *goal =
            lab_report_is_right(report) && i < report->n_goals ? &report->goals[i] : NULL;
        g_autofree char *detail = goal ? goal_result_text(goal) : NULL;
        add_goal(doc, goal != NULL, goal && goal->met, screen->lab->goals[i].text, detail);
    }
}

static void add_predictions(const LabScreen *screen, Doc *doc)
{
    const Attempt *attempt = screen->predictions;
    const guint count = attempt->question->n_parts;
    if (!count)
        return;
    doc_heading(doc, attempt_count_settled(attempt) < count ? "Predictions: press a to answer"
                                                            : "Predictions");
    for (guint i = 0; i < count; i++) {
        question_text_summary(doc, attempt, i);
        if (attempt->parts[i].typed && !isnan(attempt->parts[i].measured))
            question_text_measured(doc, attempt, i);
    }
}

static void add_hints(const LabScreen *screen, Doc *doc)
{
    const Question *question = screen->predictions->question;
    for (guint i = 0; i < screen->hints; i++) {
        g_autofree char *label =
            g_strdup_printf("Hint %u/%u ", i + 1, question_hint_count(question));
        doc_gap(doc);
        markdown_item(doc, INK_WARN | INK_BOLD, label, question_hint(question, i));
    }
}

static void add_path(Doc *doc, const char *path)
{
    const char *home = g_get_home_dir();
    const gboolean at_home = g_str_has_prefix(path, home) && path[strlen(home)] == '/';
    doc_text(doc, INK_CODE, "%s%s", at_home ? "~" : "", path + (at_home ? strlen(home) : 0));
}

void lab_text_task(const LabScreen *screen, Doc *doc)
{
    const Question *question = screen->predictions->question;
    question_text_prompt(doc, question);
    if (!screen->path)
        markdown_lay_out(doc, question_solution(question));
    if (!screen->wide) {
        add_goals(screen, doc);
        add_predictions(screen, doc);
    }
    if (screen->path) {
        doc_heading(doc, "Your file");
        add_path(doc, screen->path);
        doc_text(doc, INK_FAINT,
                 "Press e to edit it, or open it in another window: each save runs it.");
    }
    add_hints(screen, doc);
}

/* Lines as they are: a map, a log, what was printed. */
static void add_block(Doc *doc, Ink ink, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", MOST_BLOCK_LINES + 1);
    for (int i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++)
        if (i == MOST_BLOCK_LINES)
            doc_text(doc, INK_FAINT, "  and more: `warptutor run` prints it all");
        else
            doc_item(doc, ink, "  ", ink, "%s", lines[i]);
}

/* Where the source is on another tab, the finding brings its line along. */
static void add_source_line(const LabScreen *screen, Doc *doc, guint line)
{
    g_auto(GStrv) lines = g_strsplit(screen->source, "\n", (int)line + 1);
    if (g_strv_length(lines) < line)
        return;
    g_autoptr(Doc) code = doc_new(doc->width - 2);
    g_autoptr(Rich) indent = rich_of(INK_PLAIN, "  ");
    markdown_code(code, "cuda", g_strstrip(lines[line - 1]));
    if (doc_height(code) <= MOST_QUOTED_ROWS)
        doc_nest(doc, indent, NULL, code);
}

static void add_finding(const LabScreen *screen, Doc *doc, guint index)
{
    const Finding *finding = screen->report->findings->pdata[index];
    const gboolean is_error = finding->severity == SEVERITY_ERROR;
    const Ink ink = (is_error ? INK_BAD : INK_WARN) | INK_BOLD;
    doc_gap(doc);
    const int top = doc_height(doc);
    g_autoptr(Rich) lead = rich_of(ink, is_error ? "✗ " : "! "), text = rich_new();
    if (finding->line)
        rich_addf(text, ink, "Line %u: ", finding->line);
    rich_add(text, INK_PLAIN, finding->message);
    doc_wrap(doc, lead, text);
    if (finding->line && !screen->wide)
        add_source_line(screen, doc, finding->line);
    const Finding *before = index ? screen->report->findings->pdata[index - 1] : NULL;
    if (finding->advice && (!before || g_strcmp0(before->advice, finding->advice) != 0))
        doc_item(doc, INK_ACCENT | INK_BOLD, "  Try: ", INK_PLAIN, "%s", finding->advice);
    doc_mark(doc, top, INK_TAG(LAB_TAG_FINDING + index));
}

static void add_findings(const LabScreen *screen, Doc *doc)
{
    const Report *report = screen->report;
    for (guint i = 0; i < MIN(report->findings->len, LAB_FINDINGS_SHOWN); i++) {
        add_finding(screen, doc, i);
        if (i == 0 && (report->map || report->launcher)) {
            doc_gap(doc);
            add_block(doc, INK_CODE, report->map ? report->map : report->launcher);
        }
    }
    if (report->output && *report->output) {
        doc_heading(doc, "It printed");
        add_block(doc, INK_PLAIN, report->output);
    }
}

static void add_comparison(const LabScreen *screen, Doc *doc)
{
    const Study *study = screen->view.app->study;
    g_autofree char *provided = runs_provided_id(screen->item->id);
    g_autofree char *heading = g_strdup_printf("Measured at %s", screen->report->measured_shape);
    const NamedRun runs[] = {
        { "this run", runs_last(study, screen->file_id, NULL) },
        { "your best", runs_best(study, screen->item->id) },
        { "provided", lab_shows_provided(screen) && screen->path
                          ? runs_last(study, provided, screen->lab->solution)
                          : NULL },
    };
    doc_heading(doc, heading);
    compare_lay_out(doc, runs, G_N_ELEMENTS(runs));
}

static void add_verdict(const LabScreen *screen, Doc *doc)
{
    const Report *report = screen->report;
    const gboolean passed = report->verdict == VERDICT_PASS;
    const Ink ink = (passed                                                ? INK_GOOD
                     : lab_report_is_right(report) || report->needs_review ? INK_WARN
                                                                           : INK_BAD) |
                    INK_BOLD;
    doc_item(doc, ink, passed ? "✓ " : "✗ ", ink, "%s: %s.", verdict_name(report->verdict),
             verdict_summary(report->verdict));
    if (report->origin == ORIGIN_STARTER && !passed)
        doc_text(doc, INK_PLAIN, "This is still the starter. Press e to edit it.");
    if (report->origin == ORIGIN_SOLUTION && screen->is_own)
        doc_text(doc, INK_WARN,
                 "This is the provided kernel. Handed in, it is set aside for review.");
}

void lab_text_result(const LabScreen *screen, Doc *doc)
{
    const Report *report = screen->report;
    if (report) {
        add_verdict(screen, doc);
        add_findings(screen, doc);
    } else if (screen->unreadable) {
        doc_item(doc, INK_BAD | INK_BOLD, "✗ ", INK_BAD, "%s", screen->unreadable->message);
    } else {
        doc_text(doc, INK_FAINT, "%s",
                 screen->view.job ? "Running…"
                                  : "Not run yet. Press r to run it, or e to edit it.");
    }
    add_goals(screen, doc);
    if (screen->gpu_text) {
        doc_heading(doc, "On the GPU");
        add_block(doc, screen->gpu_failed ? INK_WARN : INK_PLAIN, screen->gpu_text);
    }
    if (lab_report_is_right(report) && report->measured_shape)
        add_comparison(screen, doc);
    add_predictions(screen, doc);
    if (report && report->verdict == VERDICT_PASS && screen->path && !screen->item->assessed) {
        doc_gap(doc);
        markdown_lay_out(doc, question_solution(screen->predictions->question));
    }
}

void lab_text_status(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    if (!report) {
        rich_add(line, INK_FAINT, screen->view.job ? "running" : "not run");
        return;
    }
    const gboolean passed = report->verdict == VERDICT_PASS;
    rich_addf(line,
              (passed                        ? INK_GOOD
               : lab_report_is_right(report) ? INK_WARN
                                             : INK_BAD) |
                  INK_BOLD,
              "%s %s", passed ? "✓" : "✗", verdict_name(report->verdict));
    if (!report->needs_review && screen->is_own)
        rich_addf(line, INK_PLAIN, "  %g of %g points", report->score, report->max_score);
}
