/* Runs side by side, with the best and the worst figure of each row marked. */
#include "expr/number.h"
#include "grader/study/runs.h"
#include "tui/screens/screens.h"

#include <math.h>

/* Figures that are closer than this share are neither better nor worse. */
static const double ALIKE = 0.01;

typedef struct {
    char *text;
    double merit; /* the higher the better; NaN if there is no better or worse */
} ComparedFigure;

static void figure_clear(gpointer figure)
{
    g_free(((ComparedFigure *)figure)->text);
}

/* Takes the text. */
static void add_figure(GArray *figures, char *text, double merit)
{
    g_array_append_vals(figures, &(ComparedFigure){ .text = text, .merit = merit }, 1);
}

static gboolean is_near(double a, double b)
{
    return fabs(a - b) <= ALIKE * MAX(fabs(a), fabs(b));
}

/* Empties `figures`. The row is left out if no run has a figure. Returns whether it has marks. */
static gboolean add_row(Document *table, const char *label, GArray *figures)
{
    const ComparedFigure *all = (const ComparedFigure *)(void *)figures->data;
    double best = NAN, worst = NAN;
    gboolean any = FALSE;
    for (guint i = 0; i < figures->len; i++) {
        any |= !g_str_equal(all[i].text, "-");
        best = fmax(best, all[i].merit);
        worst = fmin(worst, all[i].merit);
    }
    const gboolean is_ranked = !isnan(best) && !is_near(best, worst);
    Document *row = any ? document_add(table, BLOCK_ROW) : NULL;
    if (row)
        document_cell(row, INK_PLAIN, "%s", label);
    for (guint i = 0; row && i < figures->len; i++) {
        const gboolean is_best = is_ranked && is_near(all[i].merit, best);
        const gboolean is_worst = is_ranked && !is_best && is_near(all[i].merit, worst);
        const Ink ink = is_best ? INK_GOOD | INK_BOLD : is_worst ? INK_BAD : INK_PLAIN;
        document_cell(row, ink | INK_UNBROKEN, "%s%s",
                      is_best    ? "▲"
                      : is_worst ? "▼"
                                 : "",
                      all[i].text)
            ->align_right = TRUE;
    }
    g_array_set_size(figures, 0);
    return is_ranked;
}

static gboolean add_times(Document *table, const GPtrArray *runs, FigureGroups hidden,
                          GArray *figures)
{
    for (guint i = 0; i < runs->len; i++) {
        const double seconds = run_predicted_seconds(runs->pdata[i]);
        add_figure(figures, seconds > 0 ? profile_seconds_text(seconds) : g_strdup("-"),
                   seconds > 0 ? -seconds : NAN);
    }
    const gboolean is_marked = add_row(table, "predicted time", figures);
    if (figures_include(hidden, FIGURES_LIMITER))
        return is_marked;
    for (guint i = 0; i < runs->len; i++)
        add_figure(figures, g_strdelimit(g_strdup(run_limiter(runs->pdata[i])), "_", ' '), NAN);
    add_row(table, "limiter", figures);
    return is_marked;
}

static gboolean add_measures(Document *table, const GPtrArray *runs, FigureGroups hidden,
                             GArray *figures)
{
    gboolean is_marked = FALSE;
    uint32_t count = 0;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++) {
        if (figures_include(hidden, metric->group))
            continue;
        for (guint i = 0; i < runs->len; i++)
            add_figure(figures, g_strdup(run_metric(runs->pdata[i], metric)),
                       metric->better ? metric->better * run_metric_value(runs->pdata[i], metric)
                                      : NAN);
        is_marked |= add_row(table, metric->label, figures);
    }
    for (guint i = 0; i < runs->len; i++) {
        const double rate = run_flop_rate(runs->pdata[i]);
        add_figure(figures, isnan(rate) ? g_strdup("-") : number_format_si(rate, "FLOP/s"), rate);
    }
    return add_row(table, "on the GPU", figures) || is_marked;
}

void compare_write(Document *document, const NamedRun *runs, guint count, gboolean with_times,
                   FigureGroups hidden)
{
    Document *table = document_add(document, BLOCK_TABLE), *titles = document_add(table, BLOCK_ROW);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(ComparedFigure));
    g_array_set_clear_func(figures, figure_clear);
    document_add(titles, BLOCK_CELL);
    for (guint i = 0; i < count; i++) {
        if (!runs[i].run)
            continue;
        g_ptr_array_add(shown, (gpointer)runs[i].run);
        document_cell(titles, INK_PLAIN, "%s", runs[i].name)->align_right = TRUE;
        add_figure(figures, g_strdup(run_verdict_words(runs[i].run)),
                   run_passed(runs[i].run) + run_is_right(runs[i].run));
    }
    gboolean is_marked = add_row(table, "verdict", figures);
    is_marked |= with_times && add_times(table, shown, hidden, figures);
    is_marked |= add_measures(table, shown, hidden, figures);
    if (!is_marked)
        return;
    Document *legend = document_text(document, INK_GOOD, "▲ better");
    document_span(legend, INK_BAD, "  ▼ worse");
}
