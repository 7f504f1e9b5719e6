/* What the lab screen leads with: the one thing to do next, and what a pass has earned. */
#include "grader/study/runs.h"
#include "grader/study/standing.h"
#include "tui/screens/lab.h"

/* ---- The next step ---- */

G_GNUC_PRINTF(3, 4)
static void advise(Rich *line, const char *key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (key)
        rich_addf(line, INK_ACCENT | INK_BOLD | INK_REVERSE, " %s ", key);
    rich_addf(line, key ? INK_BOLD : INK_PLAIN, "%s%s", key ? " " : "", text);
}

static gboolean awaits_prediction(const LabScreen *screen)
{
    for (guint i = 0; screen->is_own && i < screen->predictions->question->n_parts; i++)
        if (!screen->predictions->parts[i].typed)
            return TRUE;
    return FALSE;
}

static const Finding *first_error(const Report *report)
{
    const Finding *first = report->findings->len ? report->findings->pdata[0] : NULL;
    return first && first->severity == SEVERITY_ERROR ? first : NULL;
}

static void advise_on_fault(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    const Finding *first = first_error(report);
    const ReportView view = { .source = screen->source, .lab = screen->lab };
    g_autofree char *number = g_strdup_printf(" on line %u", first ? first->line : 0);
    g_autofree char *place = first && first->line ? report_name_lines(&view, number) : g_strdup("");
    g_autofree char *shape =
        report->failing_shape ? report_shape_words(&view, report->failing_shape) : NULL;
    if (report->origin == ORIGIN_STARTER && report->verdict == VERDICT_WRONG_RESULT &&
        !report->example)
        advise(line, "e", "Write your kernel. This is still the starter.");
    else if (!shape || report->verdict == VERDICT_BAD_LAUNCH ||
             report->verdict == VERDICT_COMPILE_ERROR)
        advise(line, "e", "Fix the %s%s.",
               report->verdict == VERDICT_BAD_LAUNCH ? "launch" : "error", place);
    else if (screen->has_debugged)
        advise(line, "e", "Fix it. The finding is%s.", *place ? place : " in the result");
    else
        advise(line, "d", "Watch it go wrong in the debugger, at %s.", shape);
}

static void advise_on_puzzle(const LabScreen *screen, Rich *line)
{
    if (screen->report->origin == ORIGIN_STARTER)
        advise(line, "e", "Edit the kernel. It runs when you save it.");
    else
        advise(line, "e", "Fix it. To see what each thread does, press t.");
}

static void advise_on_goal(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    for (uint32_t i = 0; i < report->n_goals; i++) {
        if (!report->goals[i].met) {
            advise(line, "e", "It is right. Now meet the goal: %s", report->goals[i].text);
            return;
        }
    }
    advise(line, "e", "It is right. Now meet the goal, as the result explains.");
}

static void advise_on_pass(const LabScreen *screen, Rich *line)
{
    if (!screen->is_own)
        advise(line, "Esc", "This variant passes. Go back to compare it, or to hand it in.");
    else if (attempt_count_settled(screen->predictions) < screen->item->n_parts)
        advise(line, "a", "Your kernel passes. Settle the predictions to finish the lab.");
    else if (screen->next)
        advise(line, "Enter", "Go on with the course: %s", screen->next->title);
    else
        advise(line, "Enter", "That was the last of the course. Go back to the map, and submit.");
}

void lab_next_step(const LabScreen *screen, Rich *line)
{
    const Report *report = screen->report;
    if (!screen->path)
        advise(line, "d", "Step through the provided kernel, or press Esc to go back to yours.");
    else if (screen->unreadable)
        advise(line, "e", "The file cannot be read. Write it again, or press R for the starter.");
    else if (!report && screen->view.job)
        advise(line, NULL, "Checking your file…");
    else if (!report && awaits_prediction(screen))
        advise(line, "a", "Make your prediction, before anything runs.");
    else if (!report && lab_is_unchanged(screen))
        advise(line, "e", "Edit the starter. It runs when you save it.");
    else if (!report)
        advise(line, "r", "Run your file.");
    else if (report->verdict == VERDICT_PASS)
        advise_on_pass(screen, line);
    else if (report->verdict == VERDICT_GOAL_MISSED)
        advise_on_goal(screen, line);
    else if (report->verdict == VERDICT_UNSUPPORTED)
        advise(line, "e",
               "warptutor cannot run this. Write it another way, or hand it in for review.");
    else if (screen->lab->is_puzzle && report->verdict != VERDICT_COMPILE_ERROR)
        advise_on_puzzle(screen, line);
    else
        advise_on_fault(screen, line);
}

/* ---- A pass ---- */

void lab_take_stock(LabScreen *screen)
{
    Study *study = screen->view.app->study;
    const Course *course = study_course(study);
    screen->n_labs = screen->n_labs_passed = 0;
    if (!screen->is_own || !screen->report || screen->report->verdict != VERDICT_PASS)
        return;
    screen->next = standing_next(study, screen->item);
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(study_course(study), course->item_ids[i], NULL);
        if (!item || !item->lab || item_is_puzzle(item) != screen->lab->is_puzzle)
            continue;
        screen->n_labs++;
        screen->n_labs_passed += standing_of(study, item->id).kernel == KERNEL_PASSES;
    }
}

static void add_speed(Page *page, const LabScreen *screen)
{
    const Scoreboard *board = &screen->board;
    g_autofree char *time = profile_seconds_text(board->seconds);
    g_autofree char *change =
        profile_compare_text(board->seconds, MAX(board->before, board->seconds));
    g_autoptr(Rich) text = rich_new();
    rich_addf(text, INK_PLAIN, "Predicted to take %s", time);
    if (g_str_has_suffix(change, "faster"))
        rich_addf(text, INK_PLAIN, ", %s than the lab before", change);
    rich_add(text, INK_PLAIN, ".");
    if (board->best > 0 && board->seconds < board->best)
        rich_add(text, INK_GOOD | INK_BOLD, " Your fastest yet!");
    page_wrap(page, text);
}

static void add_achievements(Page *page, const LabScreen *screen)
{
    enum { GAUGE_WIDTH = 20 };
    const Report *report = screen->report;
    const Medal medal = lab_prediction(screen) ? scoreboard_medal(&screen->board) : MEDAL_NONE;
    g_autoptr(Rich) title = rich_new();
    rich_add(title, INK_GOOD | INK_BOLD | INK_REVERSE | INK_UNBROKEN, " ✓ Lab passed ");
    rich_addf(title, INK_GOOD | INK_BOLD | INK_UNBROKEN, "  %g of %g points", report->score,
              report->max_score);
    rich_add(title, INK_PLAIN, "   ");
    if (medal)
        rich_addf(title, INK_NUMBER | INK_BOLD | INK_UNBROKEN, "◆ %s for speed", medal_name(medal));
    page_wrap(page, title);
    page_text(page, INK_PLAIN, "Right on %u shapes, with no fault%s.",
              g_strv_length(report->shapes), report->n_goals ? " and every goal met" : "");
    if (lab_prediction(screen))
        add_speed(page, screen);
    Rich *progress = page_line(page);
    rich_bar(progress, INK_GOOD, (double)screen->n_labs_passed / screen->n_labs,
             MIN(GAUGE_WIDTH, page->width / 3));
    rich_addf(progress, INK_PLAIN, " %u of %u labs passed", screen->n_labs_passed, screen->n_labs);
}

static void add_edge(Page *page, const char *left, const char *right)
{
    Rich *line = page_line(page);
    rich_add(line, INK_GOOD, left);
    rich_repeat(line, INK_GOOD, "─", page->width - 2);
    rich_add(line, INK_GOOD, right);
}

gboolean lab_celebrate(const LabScreen *screen, Page *page)
{
    if (!screen->report || !screen->n_labs)
        return FALSE;
    g_autoptr(Page) inside = page_new(page->width - 4);
    add_achievements(inside, screen);
    add_edge(page, "╭", "╮");
    for (int i = 0; i < page_height(inside); i++) {
        Rich *line = page_line(page);
        rich_fit(page_at(inside, i), inside->width);
        rich_add(line, INK_GOOD, "│ ");
        rich_append(line, page_at(inside, i));
        rich_add(line, INK_GOOD, " │");
    }
    add_edge(page, "╰", "╯");
    return TRUE;
}
