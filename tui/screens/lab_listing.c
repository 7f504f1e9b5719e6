/* The lab's source, with counters in the margin and findings under their lines. */
#include "base/document/page.h"
#include "tui/screens/lab.h"

#include <math.h>

enum { COLUMN_WIDTH = 6, NUMBER_WIDTH = 4, MESSAGE_ROWS = 4 };

/* A figure is left out where it is NaN, and flagged from `alarm` up, or if that is negative from
 * its opposite down. */
typedef struct {
    const char *title, *unit;
    double (*value)(const SimtCounters *line, const SimtCounters *total);
    double alarm;
} Column;

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static double instruction_share(const SimtCounters *line, const SimtCounters *total)
{
    const double share = 100 * ratio(line->warp_instructions, total->warp_instructions);
    return share >= 0.5 ? share : NAN;
}

static double active_lanes(const SimtCounters *line, G_GNUC_UNUSED const SimtCounters *total)
{
    const double lanes = ratio(line->thread_instructions, line->warp_instructions);
    return lanes < 31.5 ? lanes : NAN;
}

static double sectors(const SimtCounters *line, G_GNUC_UNUSED const SimtCounters *total)
{
    return fmax(ratio(line->global_load_sectors, line->global_load_requests),
                ratio(line->global_store_sectors, line->global_store_requests));
}

static double ways(const SimtCounters *line, G_GNUC_UNUSED const SimtCounters *total)
{
    const uint64_t passes = line->shared_load_wavefronts + line->shared_store_wavefronts;
    return ratio(passes, passes - line->shared_load_conflicts - line->shared_store_conflicts);
}

static const Column columns[] = {
    { "instr", "%", instruction_share, INFINITY },
    { "lanes", "", active_lanes, -16 },
    { "sect", "", sectors, 16.25 },
    { "ways", "", ways, 1.5 },
};

/* Bit i is set if some line has a figure in column i. */
static guint columns_in_use(const Report *report)
{
    guint used = 0;
    for (uint32_t line = 1; report && report->measured_shape && line < report->n_lines; line++)
        for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
            used |= (guint)!isnan(columns[i].value(&report->lines[line], &report->counters)) << i;
    return used;
}

static void add_figures(Rich *margin, const Report *report, guint used, guint line)
{
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (!(used >> i & 1))
            continue;
        const Column *column = &columns[i];
        const double value =
            line < report->n_lines ? column->value(&report->lines[line], &report->counters) : NAN;
        const gboolean alarming =
            column->alarm > 0 ? value >= column->alarm : value <= -column->alarm;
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

static void add_mark(Rich *margin, const Report *report, guint line)
{
    for (guint i = 0; report && i < MIN(report->findings->len, REPORT_FINDINGS_ON_SCREEN); i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->line == line || finding->other_line == line) {
            rich_add(margin, finding_ink(finding) | INK_BOLD,
                     finding->severity == SEVERITY_ERROR ? "✗ " : "! ");
            return;
        }
    }
    rich_add(margin, INK_FAINT, "│ ");
}

static void add_messages(Page *page, const Report *report, guint line, int indent)
{
    for (guint i = 0; report && i < MIN(report->findings->len, REPORT_FINDINGS_ON_SCREEN); i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->line != line)
            continue;
        g_autofree char *lead = g_strdup_printf("%*s╰ ", indent, "");
        const int top = page_height(page);
        page_item(page, finding_ink(finding), lead, finding_ink(finding), "%s: %s",
                  finding->severity == SEVERITY_ERROR ? verdict_name(finding->kind) : "warning",
                  finding->message);
        g_ptr_array_set_size(page->lines, MIN(page_height(page), top + MESSAGE_ROWS));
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

static void add_line(LabScreen *screen, guint used, guint number, const Rich *text)
{
    Page *page = screen->listing;
    const int top = page_height(page);
    g_autoptr(Rich) margin = rich_new(), fold = rich_new();
    add_figures(margin, screen->report, used, number);
    rich_addf(margin, INK_FAINT, "%*u", NUMBER_WIDTH, number);
    const int indent = rich_width(margin);
    add_mark(margin, screen->report, number);
    rich_addf(fold, INK_FAINT, "%*s┊ ", indent, "");

    page_fold(page, margin, fold, text);
    add_messages(page, screen->report, number, indent);
    page_mark(page, top, INK_TAG(LAB_TAG_LINE + number));
    g_array_append_val(screen->line_rows, top);
}

void lab_make_listing(LabScreen *screen, int width)
{
    if (screen->listing && screen->listing->width == width)
        return;
    lab_drop_listing(screen);
    /* On a narrow screen, a fault's explanation needs the room more than counters do. */
    const gboolean counted = !screen->bare && (screen->wide || lab_report_is_right(screen->report));
    const guint used = counted ? columns_in_use(screen->report) : 0;
    screen->listing = page_new(width);
    screen->line_rows = g_array_new(FALSE, FALSE, sizeof(int));
    screen->margin_titles = title_margin(used);
    g_autoptr(Page) lines = page_of_cuda(*screen->source ? screen->source : "\n");
    for (int i = 0; i < page_height(lines); i++)
        add_line(screen, used, (guint)i + 1, page_at(lines, i));
    const int height = page_height(screen->listing);
    g_array_append_val(screen->line_rows, height);
}

void lab_drop_listing(LabScreen *screen)
{
    g_clear_pointer(&screen->listing, page_free);
    g_clear_pointer(&screen->line_rows, g_array_unref);
    g_clear_pointer(&screen->margin_titles, g_array_unref);
}
