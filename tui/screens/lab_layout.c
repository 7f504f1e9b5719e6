/* What the lab screen shows: the task, the source with its margin, and the result. From 110 columns
 * they are all there at once, and below that they are three tabs. */
#include "base/document/page.h"
#include "grader/study/runs.h"
#include "toolchain/gather.h"
#include "tui/screens/lab.h"
#include "tui/screens/question.h"
#include "tui/screens/screens.h"

#include <math.h>

/* ---- The task and the result ---- */

ReportView lab_report_view(const LabScreen *screen)
{
    return (ReportView){ .source = screen->source,
                         .is_beside_source = screen->wide || screen->lab->is_puzzle,
                         .on_screen = true,
                         .lab = screen->lab,
                         .finding_tag = LAB_TAG_FINDING,
                         .hidden = screen->hidden };
}

void lab_write_goals(Document *document, const LabScreen *screen)
{
    const Report *report = screen->report;
    const ReportView view = lab_report_view(screen);
    const bool is_right = report_is_right(report);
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

static void lab_text_task(const LabScreen *screen, Page *page)
{
    const Question *question = screen->predictions->question;
    g_autoptr(Document) document = document_new();
    question_write(document, question);
    if (!screen->path)
        document_markdown(document, question_solution(question));
    if (!screen->wide) {
        lab_write_goals(document, screen);
        write_predictions(document, screen->predictions);
    }
    if (screen->path && (!screen->wide || !screen->report || screen->tab == LAB_TASK))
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
    const ReportView view = lab_report_view(screen);
    g_autofree char *shape = report_shape_words(&view, screen->report->measured_shape);
    document_heading(document, "What it does at %s", shape);
    compare_write(document, runs, G_N_ELEMENTS(runs), FALSE, screen->hidden);
}

void lab_write_profile(Document *document, const LabScreen *screen, ReportView view,
                       gboolean with_details)
{
    /* Unlike a report, a profile has lines in the files that the lab supplies. */
    g_autofree char *whole = lab_complete_source(screen->lab, screen->source);
    view.source = whole;
    profile_write_summary(document, screen->profile, &view);
    if (with_details)
        profile_write_details(document, screen->profile, &view);
}

static void lab_text_result(const LabScreen *screen, Page *page)
{
    const Report *report = screen->report;
    const ReportView view = lab_report_view(screen);
    g_autoptr(Document) document = document_new();
    if (lab_celebrate(screen, page))
        report_write_findings(document, report, &view);
    else if (report)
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
    if (lab_prediction(screen))
        scoreboard_write_warning(document, &screen->board, &view);
    lab_write_goals(document, screen);
    page_add(page, document);
    if (screen->gpu)
        page_add(page, screen->gpu);

    g_autoptr(Document) rest = document_new();
    if (screen->profile)
        lab_write_profile(rest, screen, view, FALSE);
    if (lab_prediction(screen))
        scoreboard_write(rest, &screen->board, &view);
    if (report_is_right(report) && report->measured_shape && report_has_metrics(report, &view))
        write_comparison(rest, screen);
    write_predictions(rest, screen->predictions);
    page_add(page, rest);
    if (report && report->verdict == VERDICT_PASS && screen->path && !screen->item->assessed)
        page_markdown(page, question_solution(screen->predictions->question));
}

static void lab_text_status(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    if (!report) {
        rich_add(line, INK_FAINT, screen->view.job ? "running" : "not run");
        return;
    }
    if (screen->lab->is_puzzle && report->origin == ORIGIN_STARTER) {
        rich_add(line, INK_FAINT, "the starter");
        return;
    }
    rich_addf(line, report_ink(report) | INK_BOLD, "%s %s",
              report->verdict == VERDICT_PASS ? "✓" : "✗", verdict_words(report->verdict));
    if (!report->needs_review && screen->is_own)
        rich_addf(line, INK_PLAIN, "  %g of %g point%s", report->score, report->max_score,
                  report->max_score == 1 ? "" : "s");
    g_autofree char *time =
        lab_prediction(screen) ? profile_seconds_text(lab_prediction(screen)->seconds) : NULL;
    if (time)
        rich_addf(line, INK_ACCENT, "  ~%s", time);
}

/* ---- The source, with counters in the margin and findings under their lines ---- */

enum { COLUMN_WIDTH = 6, NUMBER_WIDTH = 4, MESSAGE_ROWS = 4, ROOMY_SOURCE = 90 };

/* A column of the margin. A NaN is left blank. A figure is flagged if it is at least `alarm` or,
 * where `alarm` is negative, at most its magnitude. */
typedef struct {
    const char *title, *unit;
    double (*value)(const LabScreen *screen, guint line);
    double alarm;
    FigureGroup group;
} Column;

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static double time_share(const LabScreen *screen, guint line)
{
    const Prediction *prediction = lab_prediction(screen);
    for (guint i = 0; prediction && i < prediction->lines->len; i++) {
        const TimingLine *timed = &g_array_index(prediction->lines, TimingLine, i);
        if (timed->line == line && timed->seconds >= prediction->seconds / 200)
            return 100 * timed->seconds / prediction->seconds;
    }
    return NAN;
}

static double instruction_share(const LabScreen *screen, guint line)
{
    const Report *report = screen->report;
    const double share =
        100 * ratio(report->lines[line].warp_instructions, report->counters.warp_instructions);
    return share >= 0.5 ? share : NAN;
}

static double active_lanes(const LabScreen *screen, guint line)
{
    const SimtCounters *counted = &screen->report->lines[line];
    const double lanes = ratio(counted->thread_instructions, counted->warp_instructions);
    return lanes < 31.5 ? lanes : NAN;
}

static double sectors(const LabScreen *screen, guint line)
{
    const SimtCounters *counted = &screen->report->lines[line];
    return fmax(ratio(counted->global_load_sectors, counted->global_load_requests),
                ratio(counted->global_store_sectors, counted->global_store_requests));
}

static double ways(const LabScreen *screen, guint line)
{
    const SimtCounters *counted = &screen->report->lines[line];
    const uint64_t passes = counted->shared_load_wavefronts + counted->shared_store_wavefronts;
    return ratio(passes, passes - counted->shared_load_conflicts - counted->shared_store_conflicts);
}

static const Column columns[] = {
    { "time", "%", time_share, INFINITY, FIGURES_LIMITER },
    { "instr", "%", instruction_share, INFINITY, FIGURES_INSTRUCTIONS },
    { "lanes", "", active_lanes, -16, FIGURES_LANES },
    { "sect", "", sectors, 16.25, FIGURES_SECTORS },
    { "ways", "", ways, 1.5, FIGURES_BANKS },
};

static gboolean is_alarming(const Column *column, double value)
{
    return column->alarm > 0 ? value >= column->alarm : value <= -column->alarm;
}

/* Bit i is set if some line has a figure in column i. With `is_sparing`, only the time and the
 * columns with a flagged figure count. */
static guint columns_in_use(const LabScreen *screen, gboolean is_sparing)
{
    const Report *report = screen->report;
    guint used = 0;
    for (uint32_t line = 1; report && report->measured_shape && line < report->n_lines; line++) {
        for (guint i = 0; i < G_N_ELEMENTS(columns); i++) {
            if (figures_include(screen->hidden, columns[i].group))
                continue;
            const double value = columns[i].value(screen, line);
            if (is_sparing && columns[i].value != time_share ? is_alarming(&columns[i], value)
                                                             : !isnan(value))
                used |= 1U << i;
        }
    }
    return used;
}

static void add_figures(Rich *margin, const LabScreen *screen, guint used, guint line)
{
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (!(used >> i & 1))
            continue;
        const Column *column = &columns[i];
        const double value = line < screen->report->n_lines ? column->value(screen, line) : NAN;
        const gboolean alarming = is_alarming(column, value);
        g_autofree char *figure =
            isnan(value) ? g_strdup("")
                         : g_strdup_printf(*column->unit ? "%.0f%%" : "%.3g",
                                           value >= 1 ? round(value * 10) / 10 : value);
        rich_addf(margin, alarming ? INK_WARN | INK_BOLD : INK_CODE, "%*s%s", COLUMN_WIDTH - 1,
                  figure, alarming ? "!" : " ");
    }
}

static Ink finding_ink(const Finding *finding)
{
    return finding->severity == SEVERITY_ERROR ? INK_BAD : INK_WARN;
}

static void add_mark(Rich *margin, const LabScreen *screen, guint line)
{
    const Report *report = screen->report;
    for (guint i = 0; report && i < MIN(report->findings->len, REPORT_FINDINGS_ON_SCREEN); i++) {
        const Finding *finding = report->findings->pdata[i];
        /* A puzzle shows its warnings only once it is solved. Until then, most are expected. */
        if (screen->lab->is_puzzle && finding->severity != SEVERITY_ERROR &&
            report->verdict != VERDICT_PASS)
            continue;
        if (finding->line == line || finding->other_line == line) {
            rich_add(margin, finding_ink(finding) | INK_BOLD,
                     finding->severity == SEVERITY_ERROR ? "✗ " : "! ");
            return;
        }
    }
    rich_add(margin, INK_FAINT, "│ ");
}

static void add_messages(Page *page, const LabScreen *screen, guint line, int indent)
{
    const Report *report = screen->report;
    const ReportView view = lab_report_view(screen);
    for (guint i = 0; report && i < MIN(report->findings->len, REPORT_FINDINGS_ON_SCREEN); i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->line != line)
            continue;
        g_autofree char *lead = g_strdup_printf("%*s╰ ", indent, "");
        g_autofree char *message = report_name_lines(&view, finding->message);
        const int top = page_height(page);
        message[strcspn(message, "\n")] = '\0';
        page_item(page, finding_ink(finding), lead, finding_ink(finding), "%s: %s",
                  finding->severity == SEVERITY_ERROR ? verdict_words(finding->kind) : "warning",
                  message);
        const int end = top + (screen->wide ? 1 : MESSAGE_ROWS); /* the result has the rest */
        if (page_height(page) <= end)
            continue;
        g_ptr_array_set_size(page->lines, end);
        Rich *last = page_at(page, end - 1);
        rich_fit(last, MIN(rich_end(last), page->width - 1));
        rich_add(last, finding_ink(finding), "…");
    }
}

static Rich *title_margin(guint used)
{
    Rich *titles = rich_new();
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
        if (used >> i & 1)
            rich_addf(titles, INK_FAINT, "%*s ", COLUMN_WIDTH - 1, columns[i].title);
    return titles;
}

static void add_line(LabScreen *screen, guint used, guint number, guint own_number,
                     const Rich *text)
{
    Page *page = screen->listing;
    const int top = page_height(page);
    g_autoptr(Rich) margin = rich_new(), fold = rich_new();
    add_figures(margin, screen, used, number);
    rich_addf(margin, INK_FAINT, "%*u", NUMBER_WIDTH, own_number);
    const int indent = rich_width(margin);
    add_mark(margin, screen, number);
    rich_addf(fold, INK_FAINT, "%*s┊ ", indent, "");

    page_fold(page, margin, fold, text);
    if (!screen->lab->is_puzzle)
        add_messages(page, screen, number, indent);
    page_mark(page, top, INK_TAG(LAB_TAG_LINE + number));
    g_array_append_val(screen->line_rows, top);
}

static void lab_make_listing(LabScreen *screen, int width)
{
    /* Where room is short, the code and a fault's explanation need it more than counters do. */
    const gboolean is_roomy = width >= ROOMY_SOURCE;
    const gboolean is_sparing = !is_roomy && screen->tab != LAB_SOURCE;
    if (screen->listing && screen->listing->width == width && screen->is_sparing == is_sparing)
        return;
    lab_drop_listing(screen);
    const gboolean counted = !screen->bare && (is_roomy || report_is_right(screen->report));
    const guint used = counted ? columns_in_use(screen, is_sparing) : 0;
    screen->is_sparing = is_sparing;
    screen->listing = page_new(width);
    screen->line_rows = g_array_new(FALSE, FALSE, sizeof(int));
    screen->margin_titles = title_margin(used);
    g_autoptr(Page) lines = page_of_cuda(*screen->source ? screen->source : "\n");
    g_autoptr(GArray) files = gather_files(screen->source);
    for (int i = 0; i < page_height(lines); i++) {
        guint own_number = (guint)i + 1;
        gather_place(files, &own_number);
        add_line(screen, used, (guint)i + 1, own_number, page_at(lines, i));
    }
    const int height = page_height(screen->listing);
    g_array_append_val(screen->line_rows, height);
}

void lab_drop_listing(LabScreen *screen)
{
    g_clear_pointer(&screen->listing, page_free);
    g_clear_pointer(&screen->line_rows, g_array_unref);
    g_clear_pointer(&screen->margin_titles, g_array_unref);
}

/* ---- Fitting them on the screen ---- */

enum { WIDE_FROM = 110, WIDE_HEIGHT = 20, SIDE_WIDTH = 84, GUTTER = 1 };
enum { NEXT_STEP_ROW = 0, TABS_ROW, BODY_ROW };

static const char *const tab_names[] = { "Task", "Source", "Result" };

static int row_of(const LabScreen *screen, int line)
{
    return g_array_index(screen->line_rows, int, line - 1);
}

void lab_place_listing(LabScreen *screen, Rect area)
{
    Pane *pane = &screen->view.panes[LAB_SOURCE];
    lab_make_listing(screen, area.width - 1 - PANE_BAR_WIDTH);
    const int titles = rich_width(screen->margin_titles) > 0;
    pane_share(pane, (Rect){ area.x + 1, area.y + titles, area.width - 1, area.height - titles },
               screen->listing);
    screen->line = CLAMP(screen->line, 1, (int)screen->line_rows->len - 1);
}

void lab_follow_cursor(LabScreen *screen)
{
    Pane *pane = &screen->view.panes[LAB_SOURCE];
    const int context = MIN((pane->area.height + 1) / 4, 4);
    if (screen->follow)
        pane_reveal(pane, row_of(screen, screen->line) - context,
                    row_of(screen, screen->line + 1) + context - 1);
    screen->follow = FALSE;
}

static void lay_out_source(LabScreen *screen, Rect area)
{
    lab_place_listing(screen, area);
    lab_follow_cursor(screen);
}

static void reveal_hint(LabScreen *screen)
{
    Pane *pane = &screen->view.panes[LAB_TASK];
    if (screen->follow_hint)
        pane_scroll(pane, page_height(pane->page));
    screen->follow_hint = FALSE;
}

/* The task stands above the result. The one that matters now gets the rows that it needs, short of
 * leaving the other less than a fifth. */
static void lay_out_side(LabScreen *screen, Rect area)
{
    Pane *result = &screen->view.panes[LAB_RESULT], *task = &screen->view.panes[LAB_TASK];
    lab_text_result(screen, pane_begin(result, area));
    lab_text_task(screen, pane_begin(task, area));
    const int room = area.height - 2, least = room / 5;
    const int spare = room - page_height(result->page);
    const int share = screen->tab != LAB_TASK ? least : screen->report ? room - least : room / 2;
    task->area.height = MIN(page_height(task->page), MAX(spare, share));
    result->area.y = area.y + task->area.height + 2;
    result->area.height = room - task->area.height;
    reveal_hint(screen);
}

void lab_layout(View *view, int width, int height)
{
    LabScreen *screen = (LabScreen *)view;
    const gboolean wide = width >= WIDE_FROM && height >= WIDE_HEIGHT;
    if (wide != screen->wide)
        lab_drop_listing(screen);
    screen->wide = wide;
    view->focus = (int)screen->tab;
    for (int i = 0; i < LAB_TABS; i++)
        pane_clear(&view->panes[i]);

    Rect text = reading_area(width, height - BODY_ROW);
    text.y = BODY_ROW;
    if (screen->wide) {
        const int side = MIN(SIDE_WIDTH, width * 9 / 20), x = width - side;
        lay_out_source(screen, (Rect){ 0, BODY_ROW, x - GUTTER, text.height });
        lay_out_side(screen, (Rect){ x, BODY_ROW, side, text.height });
    } else if (screen->tab == LAB_SOURCE) {
        lay_out_source(screen, (Rect){ 0, BODY_ROW, width, text.height });
    } else if (screen->tab == LAB_TASK) {
        lab_text_task(screen, pane_begin(&view->panes[LAB_TASK], text));
        reveal_hint(screen);
    } else {
        lab_text_result(screen, pane_begin(&view->panes[LAB_RESULT], text));
    }
}

int lab_draw_tab(const LabScreen *screen, Canvas canvas, int x, int y, LabTab tab)
{
    const Ink ink = tab == screen->tab ? INK_ACCENT | INK_BOLD | INK_REVERSE : INK_PLAIN;
    return canvas_text(canvas, x, y, ink | INK_TAG(LAB_TAG_TAB + tab), " %d %s ", tab + 1,
                       tab_names[tab]);
}

void lab_draw_cursor(const LabScreen *screen, Canvas canvas)
{
    const Pane *pane = &screen->view.panes[LAB_SOURCE];
    const int y = row_of(screen, screen->line) - pane_top(pane);
    canvas_rich(canvas, pane->area.x, BODY_ROW, screen->margin_titles);
    if (y >= 0 && y < pane->area.height)
        canvas_text(canvas, 0, pane->area.y + y, INK_ACCENT | INK_BOLD | INK_REVERSE, "▸");
}

void lab_draw_next_step(const LabScreen *screen, Canvas canvas)
{
    g_autoptr(Rich) next = rich_of(INK_FAINT, " Next: ");
    lab_next_step(screen, next);
    rich_fit(next, canvas.width);
    canvas_rich(canvas, 0, NEXT_STEP_ROW, next);
}

void lab_draw_status(const LabScreen *screen, Canvas canvas, int y)
{
    g_autoptr(Rich) status = rich_of(INK_PLAIN, " ");
    lab_text_status(screen, status);
    rich_add(status, INK_PLAIN, " ");
    canvas_rich(canvas, MAX(canvas.width - rich_width(status) - 1, 30), y, status);
}

void lab_draw(const View *view, Canvas canvas)
{
    const LabScreen *screen = (const LabScreen *)view;
    const Rect result = view->panes[LAB_RESULT].area;
    lab_draw_next_step(screen, canvas);
    canvas_rule(canvas, TABS_ROW, NULL);
    if (screen->wide) {
        canvas_rule(canvas_part(canvas, (Rect){ result.x, result.y - 1, result.width, 1 }), 0,
                    NULL);
        lab_draw_tab(screen, canvas, 1, TABS_ROW, LAB_SOURCE);
        lab_draw_tab(screen, canvas, result.x, TABS_ROW, LAB_TASK);
        lab_draw_tab(screen, canvas, result.x, result.y - 1, LAB_RESULT);
    }
    for (int tab = 0, x = 1; tab < LAB_TABS && !screen->wide; tab++)
        x = lab_draw_tab(screen, canvas, x, TABS_ROW, (LabTab)tab);
    lab_draw_status(screen, canvas, TABS_ROW);
    if (view->panes[LAB_SOURCE].page)
        lab_draw_cursor(screen, canvas);
}
