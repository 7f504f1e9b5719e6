/* The lab's task and result, in words. */
#include "base/document/page.h"
#include "grader/study/runs.h"
#include "tui/screens/compare.h"
#include "tui/screens/lab.h"
#include "tui/screens/question_text.h"

static ReportView view_of(const LabScreen *screen)
{
    /* A finding quotes its line only when the source is on another tab. */
    return (ReportView){ .source = screen->wide ? NULL : screen->source,
                         .on_screen = true,
                         .finding_tag = LAB_TAG_FINDING };
}

static void write_goals(Document *document, const LabScreen *screen)
{
    const Report *report = screen->report;
    const ReportView view = view_of(screen);
    const bool is_right = lab_report_is_right(report);
    document_heading(document, "Goal");
    report_write_goal(document, "Right on every shape, with no fault",
                      report && !report->needs_review ? &is_right : NULL, NULL, &view);
    for (uint32_t i = 0; i < screen->lab->n_goals; i++) {
        const GoalResult *goal = is_right && i < report->n_goals ? &report->goals[i] : NULL;
        g_autofree char *detail = goal ? goal_result_text(goal) : NULL;
        report_write_goal(document, screen->lab->goals[i].text, goal ? &goal->met : NULL, detail,
                          &view);
    }
}

static void write_predictions(Document *document, const Attempt *attempt)
{
    const guint count = attempt->question->n_parts;
    if (count)
        document_heading(document, "Predictions%s",
                         attempt_count_settled(attempt) < count ? ": press a to answer" : "");
    for (guint i = 0; i < count; i++) {
        question_text_summary(document, attempt, i);
        question_text_measured(document, attempt, i);
    }
}

static void write_path(Document *document, const char *path)
{
    const char *home = g_get_home_dir();
    const gboolean at_home = g_str_has_prefix(path, home) && path[strlen(home)] == '/';
    document_heading(document, "Your file");
    document_text(document, INK_CODE, "%s%s", at_home ? "~" : "",
                  path + (at_home ? strlen(home) : 0));
    document_text(document, INK_FAINT,
                  "Press e to edit it, or open it in another window: each save runs it.");
}

void lab_text_task(const LabScreen *screen, Page *page)
{
    const Question *question = screen->predictions->question;
    g_autoptr(Document) document = document_new();
    question_write(document, question);
    if (!screen->path)
        document_markdown(document, question_solution(question));
    if (!screen->wide) {
        write_goals(document, screen);
        write_predictions(document, screen->predictions);
    }
    if (screen->path)
        write_path(document, screen->path);
    for (guint i = 0; i < screen->hints; i++) {
        document_gap(document);
        question_text_hint(document, i, question_hint_count(question), question_hint(question, i));
    }
    page_add(page, document);
}

static void write_comparison(Document *document, const LabScreen *screen)
{
    const Study *study = screen->view.app->study;
    g_autofree char *provided = runs_provided_id(screen->item->id);
    const NamedRun runs[] = {
        { "this run", runs_last(study, screen->file_id, NULL) },
        { "your best", runs_best(study, screen->item->id) },
        { "provided", lab_shows_provided(screen) && screen->path
                          ? runs_last(study, provided, screen->lab->solution)
                          : NULL },
    };
    document_heading(document, "Measured at %s", screen->report->measured_shape);
    compare_write(document, runs, G_N_ELEMENTS(runs));
}

void lab_text_result(const LabScreen *screen, Page *page)
{
    const Report *report = screen->report;
    const ReportView view = view_of(screen);
    g_autoptr(Document) document = document_new();
    if (report)
        report_write_outcome(document, report, &view);
    else if (screen->unreadable)
        document_span(document_item(document, INK_BAD | INK_BOLD, "✗ "), INK_BAD, "%s",
                      screen->unreadable->message);
    else
        document_text(document, INK_FAINT,
                      screen->view.job ? "Running…"
                                       : "Not run yet. Press r to run it, or e to edit it.");
    if (report && report->origin == ORIGIN_SOLUTION && screen->is_own)
        document_text(document, INK_WARN,
                      "This is the provided kernel. Handed in, it is set aside for review.");
    write_goals(document, screen);
    page_add(page, document);
    if (screen->gpu)
        page_add(page, screen->gpu);

    g_autoptr(Document) rest = document_new();
    if (lab_report_is_right(report) && report->measured_shape)
        write_comparison(rest, screen);
    write_predictions(rest, screen->predictions);
    page_add(page, rest);
    if (report && report->verdict == VERDICT_PASS && screen->path && !screen->item->assessed)
        page_markdown(page, question_solution(screen->predictions->question));
}

void lab_text_status(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    if (!report) {
        rich_add(line, INK_FAINT, screen->view.job ? "running" : "not run");
        return;
    }
    rich_addf(line, report_ink(report) | INK_BOLD, "%s %s",
              report->verdict == VERDICT_PASS ? "✓" : "✗", verdict_name(report->verdict));
    if (!report->needs_review && screen->is_own)
        rich_addf(line, INK_PLAIN, "  %g of %g points", report->score, report->max_score);
}
