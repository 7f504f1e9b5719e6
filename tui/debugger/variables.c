/* The variables in scope, with the warp's 32 lanes side by side. Where their values are too wide
 * for that, the lanes come in bands of 16, 8 or 4. */
#include "tui/debugger/debugger.h"

#include <string.h>

enum { MOST_DIGITS = 7, LEAST_LABEL = 8, MOST_LABEL = 26, MOST_ROWS = 160 };

static const Ink INK_RULER = INK_FAINT | INK_TAG(DEBUG_TAG_PANE + DEBUG_VARIABLES);

typedef struct {
    char *name;
    LaneValues values;
    uint32_t changed; /* the lanes in which the warp's last step changed it */
    gboolean is_parameter, is_watch;
    char *texts[WARP_SIZE]; /* NULL for a row that is the same in every lane */
} LaneRow;

static void row_clear(gpointer data)
{
    LaneRow *row = data;
    g_free(row->name);
    EACH_LANE (l)
        g_free(row->texts[l]);
}

static gboolean is_uniform(const LaneValues *values, uint32_t live)
{
    if (values->known != live)
        return values->known == 0;
    EACH_ACTIVE_LANE (l, live)
        if (values->bits[l] != values->bits[first_lane(live)])
            return FALSE;
    return TRUE;
}

/* Takes `row.name`. `before` is NULL at the warp's first step. */
static void add_row(GArray *rows, const Debugger *debugger, LaneRow row, const LaneValues *before)
{
    const uint32_t live = debugger_step(debugger)->live;
    row.changed = before ? value_differences(&row.values, before, row.values.known) : 0;
    EACH_ACTIVE_LANE (l, is_uniform(&row.values, live) ? 0 : live)
        row.texts[l] = row.values.known >> l & 1 ? value_text(debugger->logbook, row.values.type,
                                                              row.values.bits[l], MOST_DIGITS)
                                                 : g_strdup("?");
    g_array_append_val(rows, row);
}

static gboolean is_all_alike(const GArray *rows, guint first)
{
    const LaneRow *all = (const LaneRow *)(void *)rows->data;
    for (guint i = first; i < rows->len; i++)
        if (all[i].values.type != all[first].values.type || all[i].changed != all[first].changed ||
            value_differences(&all[i].values, &all[first].values, UINT32_MAX))
            return FALSE;
    return TRUE;
}

/* An array whose elements are all alike, as a fresh accumulator's are, takes one row. */
static void add_variable(GArray *rows, const Debugger *debugger, const LogbookVariable *variable)
{
    const PtxSourceVariable *source = variable->source;
    const uint32_t previous = debugger_step(debugger)->previous;
    const guint first = rows->len;
    g_autoptr(GArray) parts = value_parts(source->type);
    for (guint i = 0; i < MIN(parts->len, MOST_ROWS); i++) {
        const ValuePart *part = &g_array_index(parts, ValuePart, i);
        const LaneRow row = { .name = g_strconcat(source->name, part->path, NULL),
                              .values =
                                  value_of_part(debugger->logbook, debugger->step, variable, part),
                              .is_parameter = source->is_parameter };
        const LaneValues before = value_of_part(
            debugger->logbook, previous == NO_STEP ? debugger->step : previous, variable, part);
        add_row(rows, debugger, row, &before);
    }
    if (source->type->kind != PTX_TYPE_ARRAY || parts->len < 2 || parts->len > MOST_ROWS ||
        !is_all_alike(rows, first))
        return;
    g_array_set_size(rows, first + 1);
    LaneRow *row = &g_array_index(rows, LaneRow, first);
    g_free(row->name);
    row->name = g_strconcat(source->name, "[all]", NULL);
}

static void add_watch(GArray *rows, const Debugger *debugger, const Inquiry *watch)
{
    const LogbookStep *step = debugger_step(debugger);
    g_autoptr(GArray) before =
        step->previous == NO_STEP
            ? NULL
            : inquiry_evaluate(watch, debugger->logbook, step->previous, step->live, NULL);
    g_autoptr(GArray) now =
        inquiry_evaluate(watch, debugger->logbook, debugger->step, step->live, NULL);
    if (!now)
        add_row(rows, debugger, (LaneRow){ g_strdup(inquiry_text(watch)), .is_watch = TRUE }, NULL);
    for (guint i = 0; now && i < MIN(now->len, MOST_ROWS); i++) {
        const InquiryResult *result = &g_array_index(now, InquiryResult, i);
        const LaneRow row = { g_strconcat(inquiry_text(watch), result->path, NULL), result->values,
                              .is_watch = TRUE };
        add_row(rows, debugger, row,
                before && i < before->len ? &g_array_index(before, InquiryResult, i).values : NULL);
    }
}

/* A lambda's members only refer to variables that are shown anyway. */
static gboolean is_closure(const PtxType *type)
{
    for (uint32_t i = 0; type->kind == PTX_TYPE_STRUCT && i < type->count; i++)
        if (!g_str_has_suffix(type->members[i].type->name, "&"))
            return FALSE;
    return type->kind == PTX_TYPE_STRUCT;
}

/* The watches and the plain variables; or else the arrays and structs, which take many rows and
 * so have a table of their own. */
static GArray *gather_rows(const Debugger *debugger, bool are_scalars)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LaneRow));
    g_array_set_clear_func(rows, row_clear);
    for (guint i = 0; are_scalars && i < debugger->watches->len; i++)
        add_watch(rows, debugger, debugger->watches->pdata[i]);
    const GArray *scope = debugger_step(debugger)->scope;
    for (guint i = 0; i < scope->len; i++) {
        const LogbookVariable *variable = &g_array_index(scope, LogbookVariable, i);
        if (value_type_is_scalar(variable->source->type) == are_scalars &&
            !is_closure(variable->source->type))
            add_variable(rows, debugger, variable);
    }
    return rows;
}

static gboolean varies(const LaneRow *row, const LogbookStep *step)
{
    return row->texts[first_lane(step->live)] != NULL;
}

static gboolean is_listed_apart(const LaneRow *row, const LogbookStep *step)
{
    return row->is_parameter && !varies(row, step) && row->values.known;
}

/* "int n = 3", in one lane and with all its digits. */
static void add_assignment(Rich *text, const Debugger *debugger, const LaneRow *row, uint32_t lane)
{
    g_autofree char *value =
        value_text(debugger->logbook, row->values.type, row->values.bits[lane], 0);
    const char *type = row->values.type->name;
    rich_addf(text, INK_FAINT | INK_UNBROKEN, "%s%s", type, g_str_has_suffix(type, "*") ? "" : " ");
    rich_addf(text, INK_UNBROKEN, "%s = ", row->name);
    rich_add(text, row->changed >> lane & 1 ? INK_WARN | INK_BOLD : INK_NUMBER, value);
    rich_add(text, INK_PLAIN, "   ");
}

/* In line with the names, which follow a column for their marks. */
static void add_indented(Page *page, const Rich *text)
{
    g_autoptr(Page) wrapped = page_new(page->width - 1);
    page_wrap(wrapped, text);
    for (int i = 0; i < page_height(wrapped); i++) {
        Rich *line = page_line(page);
        rich_add(line, INK_PLAIN, " ");
        rich_append(line, page_at(wrapped, i));
    }
}

static void add_parameters(Page *page, const Debugger *debugger, const GArray *rows)
{
    g_autoptr(Rich) text = rich_new();
    for (guint i = 0; i < rows->len; i++)
        if (is_listed_apart(&g_array_index(rows, LaneRow, i), debugger_step(debugger)))
            add_assignment(text, debugger, &g_array_index(rows, LaneRow, i), debugger->lane);
    if (rich_width(text))
        add_indented(page, text);
}

/* The table rounds real numbers, so the selected lane's are given again in full. */
static void add_rounded(Page *page, const Debugger *debugger, const GArray *rows)
{
    enum { MOST_LISTED = 6 };
    const uint32_t lane = debugger->lane;
    g_autoptr(Rich) text = rich_new();
    rich_addf(text, INK_FAINT | INK_UNBROKEN, "In lane %u: ", lane);
    guint count = 0;
    for (guint i = 0; i < rows->len && count < MOST_LISTED; i++) {
        const LaneRow *row = &g_array_index(rows, LaneRow, i);
        g_autofree char *exact =
            row->texts[lane] && row->values.known >> lane & 1
                ? value_text(debugger->logbook, row->values.type, row->values.bits[lane], 0)
                : NULL;
        if (exact && !g_str_equal(exact, row->texts[lane])) {
            add_assignment(text, debugger, row, lane);
            count++;
        }
    }
    if (count)
        add_indented(page, text);
}

typedef struct {
    int label, cell; /* widths */
    uint32_t across;
} LaneTable;

/* A label is its mark, the name and, if there is room, the type. */
static LaneTable measure(const GArray *rows, const LogbookStep *step, int width)
{
    int least = LEAST_LABEL, wanted = LEAST_LABEL;
    LaneTable table = { .cell = 3, .across = WARP_SIZE };
    for (guint i = 0; i < rows->len; i++) {
        const LaneRow *row = &g_array_index(rows, LaneRow, i);
        if (is_listed_apart(row, step))
            continue;
        const int name = text_width(row->name) + 1;
        least = MAX(least, name + 4);
        wanted =
            MAX(wanted, name + 1 + (row->values.type ? text_width(row->values.type->name) : 0));
        EACH_ACTIVE_LANE (l, varies(row, step) ? step->live : 0)
            table.cell = MAX(table.cell, text_width(row->texts[l]) + 1);
    }
    least = MIN(MIN(least, wanted), MOST_LABEL);
    while (table.across > 1 && least + (int)table.across * table.cell > width)
        table.across /= 2;
    table.label = MIN(MIN(wanted, MOST_LABEL), width - (int)table.across * table.cell);
    table.cell = MAX(table.cell, MIN((width - table.label) / (int)table.across, table.cell + 2));
    return table;
}

static Rich *add_label(Page *page, const LaneTable *table, const LaneRow *row)
{
    Rich *line = page_line(page);
    rich_add(line, INK_WARN | INK_BOLD, row->changed ? "*" : " ");
    rich_add(line,
             row->changed    ? INK_WARN | INK_BOLD
             : row->is_watch ? INK_ACCENT
                             : INK_PLAIN,
             row->name);
    if (row->values.type && rich_width(line) + 3 < table->label)
        rich_addf(line, INK_FAINT, " %s", row->values.type->name);
    rich_fit(line, table->label);
    return line;
}

static void add_uniform(Page *page, const Debugger *debugger, const LaneTable *table,
                        const LaneRow *row)
{
    Rich *line = add_label(page, table, row);
    if (!row->values.known) {
        rich_addf(line, INK_FAINT, "%*s %s", table->cell, "?",
                  row->values.type ? "no value yet" : "not in scope");
        return;
    }
    g_autofree char *value =
        value_text(debugger->logbook, row->values.type, row->values.bits[debugger->lane], 0);
    rich_addf(line, row->changed ? INK_WARN | INK_BOLD : INK_PLAIN, " %*s", table->cell - 1, value);
    rich_add(line, INK_FAINT, " in every lane");
}

static void add_cell(Rich *line, const LaneTable *table, uint32_t lane, Ink ink, const char *text)
{
    rich_repeat(line, INK_TAG(DEBUG_TAG_LANE + lane), " ", table->cell - text_width(text));
    rich_add(line, ink | INK_TAG(DEBUG_TAG_LANE + lane), text);
}

/* A lane that runs the line has its number lit, and the selected one has it reversed. */
static void add_ruler(Page *page, const Debugger *debugger, const LaneTable *table, uint32_t first)
{
    const LogbookStep *step = debugger_step(debugger);
    Rich *numbers = page_line(page), *marks = page_line(page);
    rich_addf(numbers, INK_RULER, "%-*s", table->label, " lane");
    rich_addf(marks, INK_FAINT, "%-*s", table->label, " active");
    for (uint32_t l = first; l < first + table->across; l++) {
        g_autofree char *number = g_strdup_printf("%u", l);
        const gboolean runs = step->mask >> l & 1;
        add_cell(numbers, table, l,
                 l == debugger->lane ? INK_ACCENT | INK_BOLD | INK_REVERSE : INK_FAINT, number);
        add_cell(marks, table, l, runs ? INK_GOOD : INK_FAINT,
                 runs                  ? "■"
                 : step->live >> l & 1 ? "·"
                                       : "");
    }
}

static void add_lanes(Page *page, const Debugger *debugger, const LaneTable *table,
                      const LaneRow *row, uint32_t first)
{
    const LogbookStep *step = debugger_step(debugger);
    Rich *line = add_label(page, table, row);
    for (uint32_t l = first; l < first + table->across; l++) {
        const Ink ink = row->changed >> l & 1 ? INK_WARN | INK_BOLD
                        : step->mask >> l & 1 ? INK_PLAIN
                                              : INK_FAINT;
        add_cell(line, table, l, ink | (l == debugger->lane ? INK_UNDERLINE : 0),
                 row->texts[l] ? row->texts[l] : "");
    }
}

/* A row that is the same in every lane is given once, in the selected lane's band. Returns the
 * first row that has changed in that lane, or else the band's first. */
static int add_band(Page *page, const Debugger *debugger, const LaneTable *table,
                    const GArray *rows, uint32_t first)
{
    const LogbookStep *step = debugger_step(debugger);
    const gboolean is_selected = debugger->lane - first < table->across;
    const int top = page_height(page);
    int changed = -1;
    add_ruler(page, debugger, table, first);
    for (guint i = 0; i < rows->len; i++) {
        const LaneRow *row = &g_array_index(rows, LaneRow, i);
        if (is_listed_apart(row, step) || !(is_selected || varies(row, step)))
            continue;
        changed = changed < 0 && row->changed >> debugger->lane & 1 ? page_height(page) : changed;
        if (varies(row, step))
            add_lanes(page, debugger, table, row, first);
        else
            add_uniform(page, debugger, table, row);
    }
    return changed < 0 ? top : changed;
}

/* Returns as add_band does for the selected lane. */
static int add_table(Page *page, const Debugger *debugger, const GArray *rows)
{
    const LogbookStep *step = debugger_step(debugger);
    const LaneTable table = measure(rows, step, page->width);
    int telling = 0;
    add_parameters(page, debugger, rows);
    for (uint32_t first = 0; first < WARP_SIZE; first += table.across) {
        if (!(step->live >> first & ((UINT64_C(1) << table.across) - 1)))
            continue;
        const int row = add_band(page, debugger, &table, rows, first);
        telling = debugger->lane - first < table.across ? row : telling;
    }
    add_rounded(page, debugger, rows);
    return telling;
}

int variables_lay_out(const Debugger *debugger, Page *page)
{
    g_autoptr(GArray) scalars = gather_rows(debugger, true), others = gather_rows(debugger, false);
    const int telling = add_table(page, debugger, scalars);
    if (others->len == 0)
        return telling;
    const int among_others = add_table(page, debugger, others);
    for (guint i = 0; i < others->len; i++)
        if (g_array_index(others, LaneRow, i).changed >> debugger->lane & 1)
            return among_others;
    return telling;
}

void variables_pin_ruler(const Page *page, int top)
{
    for (int row = top; row >= 0 && top < page_height(page); row--) {
        const Rich *line = page_at(page, row);
        if (rich_width(line) == 0 || rich_cells(line)->ink != INK_RULER)
            continue;
        if (row < top)
            rich_append(g_array_set_size(page_at(page, top), 0), line);
        return;
    }
}
