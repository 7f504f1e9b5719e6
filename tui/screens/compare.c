#include "tui/screens/compare.h"

#include "expr/number.h"
#include "grader/study/runs.h"

#include <math.h>

/* Empties `figures`. The row is left out if no run has a figure, and bold where they differ. */
static void add_row(Document *table, const char *label, GPtrArray *figures)
{
    gboolean any = FALSE, differ = FALSE;
    for (guint i = 0; i < figures->len; i++) {
        any |= !g_str_equal(figures->pdata[i], "-");
        differ |= !g_str_equal(figures->pdata[i], figures->pdata[0]);
    }
    if (any) {
        Document *row = document_add(table, BLOCK_ROW);
        row->marks = differ ? INK_BOLD : 0;
        document_cell(row, INK_PLAIN, "%s", label);
        for (guint i = 0; i < figures->len; i++)
            document_cell(row, INK_PLAIN, "%s", (char *)figures->pdata[i])->align_right = TRUE;
    }
    g_ptr_array_set_size(figures, 0);
}

static char *speed_text(const cJSON *run)
{
    return isnan(run_flop_rate(run)) ? g_strdup("-")
                                     : number_format_si(run_flop_rate(run), "FLOP/s");
}

void compare_write(Document *document, const NamedRun *runs, guint count)
{
    Document *table = document_add(document, BLOCK_TABLE), *titles = document_add(table, BLOCK_ROW);
    g_autoptr(GPtrArray) shown = g_ptr_array_new(),
                         figures = g_ptr_array_new_with_free_func(g_free);
    document_add(titles, BLOCK_CELL);
    for (guint i = 0; i < count; i++)
        if (runs[i].run) {
            g_ptr_array_add(shown, (gpointer)runs[i].run);
            document_cell(titles, INK_PLAIN, "%s", runs[i].name)->align_right = TRUE;
        }

    for (guint i = 0; i < shown->len; i++)
        g_ptr_array_add(figures, g_strdup(run_verdict(shown->pdata[i])));
    add_row(table, "verdict", figures);
    uint32_t n_metrics = 0;
    const Metric *metrics = report_metrics(&n_metrics);
    for (const Metric *metric = metrics; metric < metrics + n_metrics; metric++) {
        for (guint i = 0; i < shown->len; i++)
            g_ptr_array_add(figures, g_strdup(run_metric(shown->pdata[i], metric)));
        add_row(table, metric->label, figures);
    }
    for (guint i = 0; i < shown->len; i++)
        g_ptr_array_add(figures, speed_text(shown->pdata[i]));
    add_row(table, "on the GPU", figures);
}
