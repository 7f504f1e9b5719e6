#include "grader/lab/trace/trace_values.h"

#include "base/error.h"
#include "base/list.h"
#include "grader/lab/debug/steps.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_VISITS = 100000, MAX_DUMPED_CELLS = 1 << 22 };

/* Numbers are kept as text, so that 64-bit integers stay exact. NULL stands for no value. */
typedef struct {
    const char *name, *type;
    uint32_t line, warp, mask;
    uint32_t visit; /* of this warp to this line, from 1 */
    const char *lanes[WARP_SIZE];
} ShownVisit;

typedef struct {
    const char *name, *type;
    bool is_shared;
    uint32_t columns;
    GPtrArray *cells;
} DumpedArray;

typedef struct {
    Inquiry *inquiry;
    uint32_t line;
    uint32_t n_visits, n_answered, visits[MAX_WARPS];
    GError *failure; /* of a visit where it had no meaning */
} ShownName;

struct TraceValues {
    GStringChunk *texts;
    GArray *visits, *dumps; /* NULL if none were asked for */
    GPtrArray *remarks;
    uint64_t block;
    bool is_cut;
};

static const char *keep_text(const TraceValues *values, char *text)
{
    const char *kept = g_string_chunk_insert_const(values->texts, text);
    g_free(text);
    return kept;
}

/* ---- Variables ---- */

static void shown_clear(gpointer data)
{
    ShownName *shown = data;
    inquiry_free(shown->inquiry);
    g_clear_error(&shown->failure);
}

static gboolean read_show(const Logbook *logbook, const char *text, ShownName *shown,
                          GError **error)
{
    const char *colon = strrchr(text, ':');
    guint64 line = 0;
    if (!colon || colon == text ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &line, NULL))
        return input_error(error, "write a name and a line, as in sum:14");
    g_autofree char *name = g_strndup(text, colon - text);
    shown->line = (uint32_t)line;
    shown->inquiry = inquiry_parse(name, error);
    if (!shown->inquiry || !inquiry_check(shown->inquiry, logbook, error))
        return FALSE;
    return launch_has_line(logbook_launch(logbook), shown->line) ||
           input_error(error, "%s has no code on line %u",
                       logbook_launch(logbook)->kernel->source_name, shown->line);
}

static void add_visit(const TraceValues *values, const Logbook *logbook, const LogbookStep *step,
                      const ShownName *shown, const InquiryResult *result)
{
    const char *name = inquiry_text(shown->inquiry);
    ShownVisit visit = {
        .name = keep_text(values, g_strconcat(name, result ? result->path : "", NULL)),
        .type = result ? keep_text(values, g_strdup(result->values.type->name)) : NULL,
        .line = step->line,
        .warp = step->warp,
        .mask = step->mask,
        .visit = shown->visits[step->warp],
    };
    EACH_ACTIVE_LANE (l, result ? result->values.known & step->mask : 0)
        visit.lanes[l] =
            keep_text(values, value_text(logbook, result->values.type, result->values.bits[l], 0));
    g_array_append_val(values->visits, visit);
}

/* A loop's variable is not yet in scope at the first visit to the loop's line. */
static void show_at(const TraceValues *values, Logbook *logbook, uint32_t at, ShownName *shown)
{
    const LogbookStep *step = logbook_step(logbook, at);
    g_clear_error(&shown->failure);
    g_autoptr(GArray) results =
        inquiry_evaluate(shown->inquiry, logbook, at, step->mask, &shown->failure);
    shown->visits[step->warp]++;
    shown->n_visits++;
    shown->n_answered += results != NULL;
    if (!results)
        add_visit(values, logbook, step, shown, NULL);
    for (guint i = 0; results && i < results->len; i++)
        add_visit(values, logbook, step, shown, &g_array_index(results, InquiryResult, i));
}

static gboolean take_shows(TraceValues *values, Logbook *logbook, const char *const *shows,
                           GError **error)
{
    g_autoptr(GArray) names = g_array_new(FALSE, TRUE, sizeof(ShownName));
    g_array_set_clear_func(names, shown_clear);
    g_array_set_size(names, g_strv_length((char **)shows));
    ShownName *all = (ShownName *)(void *)names->data;
    for (guint i = 0; i < names->len; i++)
        if (!read_show(logbook, shows[i], &all[i], error)) {
            g_prefix_error(error, "--show %s: ", shows[i]);
            return FALSE;
        }
    values->visits = g_array_new(FALSE, FALSE, sizeof(ShownVisit));
    for (uint32_t at = 0; at < logbook->steps->len && !values->is_cut; at++) {
        for (guint i = 0; i < names->len; i++)
            if (all[i].line == logbook_step(logbook, at)->line && !steps_resumes_line(logbook, at))
                show_at(values, logbook, at, &all[i]);
        values->is_cut = values->visits->len >= MAX_VISITS;
    }
    values->is_cut |= logbook->is_cut;
    for (guint i = 0; i < names->len; i++) {
        if (all[i].n_visits && !all[i].n_answered)
            return input_error(error, "--show %s: %s", shows[i], all[i].failure->message);
        if (!all[i].n_visits && !values->is_cut)
            list_add(values->remarks, "Block %" PRIu64 " never comes to line %u.", values->block,
                     all[i].line);
    }
    return TRUE;
}

/* ---- Arrays ---- */

static gboolean refuse_dump(const Logbook *logbook, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = list_new();
    for (guint i = 0; i < logbook->arrays->len; i++) {
        const LogbookArray *kept = logbook->arrays->pdata[i];
        list_add(names, "%s", kept->parameter ? kept->parameter : kept->array.source.name);
    }
    g_autofree char *listed = list_join(names, ", ", 12);
    return input_error(error, "--dump %s: the launch has no such array%s%s", name,
                       names->len ? "; it has " : "", listed);
}

/* A number is an argument's position, from 1. A buffer's own name comes before the kernel's
 * name for another. */
static const LogbookArray *find_dumped(const Logbook *logbook, const char *name)
{
    const SimtFunction *kernel = logbook_launch(logbook)->kernel;
    guint64 position = 0;
    if (g_ascii_string_to_unsigned(name, 10, 1, MAX(kernel->n_parameters, 1), &position, NULL) &&
        position <= kernel->n_parameters && kernel->parameters[position - 1]->source.name)
        name = kernel->parameters[position - 1]->source.name;
    for (guint i = 0; i < logbook->arrays->len; i++) {
        const LogbookArray *kept = logbook->arrays->pdata[i];
        if (!kept->array.is_allocated && g_str_equal(kept->array.source.name, name))
            return kept;
    }
    return grid_find(logbook, name);
}

static gboolean take_dump(const TraceValues *values, const Logbook *logbook, const char *name,
                          GError **error)
{
    const LogbookArray *found = find_dumped(logbook, name);
    if (!found)
        return refuse_dump(logbook, name, error);
    LogbookArray final = *found;
    if (found->result) {
        final.array.data = found->result;
        final.array.state = found->result + found->array.size;
        final.kept = found->array.size;
    } else if (logbook->is_cut) {
        return input_error(error, "--dump %s: the block runs too long to be followed to its end",
                           name);
    }
    const CellGrid grid = grid_of(&final);
    if (grid.count > MAX_DUMPED_CELLS)
        return input_error(error, "--dump %s: it has %" PRIu64 " elements, and the limit is %d",
                           name, grid.count, MAX_DUMPED_CELLS);
    const DumpedArray dump = {
        keep_text(values, g_strdup(g_ascii_isdigit(*name) ? grid.name : name)),
        keep_text(values, g_strdup(grid.cell->name)), found->array.space == SPACE_SHARED,
        grid.columns, g_ptr_array_sized_new((guint)grid.count)
    };
    for (uint64_t i = 0, bits; i < grid.count; i++)
        g_ptr_array_add(dump.cells,
                        grid_read(&grid, i, &bits)
                            ? (gpointer)keep_text(values, value_text(logbook, grid.cell, bits, 0))
                            : NULL);
    g_array_append_val(values->dumps, dump);
    return TRUE;
}

TraceValues *trace_values_take(Logbook *logbook, const char *const *shows, const char *const *dumps,
                               GError **error)
{
    g_autoptr(TraceValues) values = g_new0(TraceValues, 1);
    values->texts = g_string_chunk_new(4096);
    values->remarks = list_new();
    values->block = logbook->request.block;
    if (logbook->steps->len == 0) {
        values->visits = shows ? g_array_new(FALSE, FALSE, sizeof(ShownVisit)) : NULL;
        values->dumps = dumps ? g_array_new(FALSE, FALSE, sizeof(DumpedArray)) : NULL;
        list_add(values->remarks,
                 "The run never comes to block %" PRIu64 ", so there are no values.",
                 values->block);
        return g_steal_pointer(&values);
    }
    if (shows && !take_shows(values, logbook, shows, error))
        return NULL;
    values->dumps = dumps ? g_array_new(FALSE, FALSE, sizeof(DumpedArray)) : NULL;
    logbook_seek(logbook, logbook->steps->len);
    for (; dumps && *dumps; dumps++)
        if (!take_dump(values, logbook, *dumps, error))
            return NULL;
    return g_steal_pointer(&values);
}

void trace_values_free(TraceValues *values)
{
    if (!values)
        return;
    for (guint i = 0; values->dumps && i < values->dumps->len; i++)
        g_ptr_array_unref(g_array_index(values->dumps, DumpedArray, i).cells);
    g_clear_pointer(&values->dumps, g_array_unref);
    g_clear_pointer(&values->visits, g_array_unref);
    g_ptr_array_unref(values->remarks);
    g_string_chunk_free(values->texts);
    g_free(values);
}

/* ---- As text ---- */

static int widest(const char *const *texts, guint count)
{
    int width = 1;
    for (guint i = 0; i < count; i++)
        width = MAX(width, texts[i] ? (int)strlen(texts[i]) : 1);
    return width;
}

/* A power of two, so that rows start at round numbers. */
static guint cells_across(int width, int room)
{
    guint across = WARP_SIZE;
    while (across > 1 && (int)across * (width + 1) > room)
        across /= 2;
    return across;
}

static void write_visit(Document *document, const ShownVisit *visit, int width)
{
    enum { LABEL_WIDTH = 14 };
    const guint across = cells_across(width, REPORT_WIDTH - LABEL_WIDTH);
    document_line(document, INK_FAINT, "  warp %u, visit %u", visit->warp, visit->visit);
    for (guint first = 0; first < WARP_SIZE; first += across) {
        if (!(visit->mask >> first & ((UINT64_C(1) << across) - 1)))
            continue;
        Document *row = document_line(document, INK_FAINT, "    lane %2u: ", first);
        for (guint l = first; l < first + across; l++)
            document_span(row, visit->lanes[l] ? INK_PLAIN : INK_FAINT, " %*s", width,
                          visit->lanes[l]        ? visit->lanes[l]
                          : visit->mask >> l & 1 ? "?"
                                                 : ".");
    }
}

static bool is_same_subject(const ShownVisit *a, const ShownVisit *b)
{
    return a->name == b->name && a->line == b->line;
}

/* Each name and line gets a section of its own. */
static void write_visits(Document *document, const TraceValues *values, const ReportView *view)
{
    const ShownVisit *all = (const ShownVisit *)(void *)values->visits->data;
    g_autofree bool *is_written = g_new0(bool, values->visits->len + 1);
    for (guint first = 0; first < values->visits->len; first++) {
        int width = 1;
        for (guint i = first; !is_written[first] && i < values->visits->len; i++)
            width = is_same_subject(&all[i], &all[first])
                        ? MAX(width, widest(all[i].lanes, WARP_SIZE))
                        : width;
        if (is_written[first])
            continue;
        g_autofree char *text = report_source_line(view, all[first].line, 66);
        document_heading(document,
                         "%s as line %u starts, in block %" PRIu64 " (. idle, ? no value)",
                         all[first].name, all[first].line, values->block);
        document_line(document, INK_CODE, "  %s", text);
        for (guint i = first; i < values->visits->len; i++) {
            if (is_same_subject(&all[i], &all[first])) {
                write_visit(document, &all[i], width);
                is_written[i] = true;
            }
        }
    }
}

static void write_dump(Document *document, const DumpedArray *dump, uint64_t block)
{
    enum { LABEL_WIDTH = 12 };
    const char *const *cells = (const char *const *)dump->cells->pdata;
    const int width = widest(cells, dump->cells->len);
    const guint across =
        dump->columns ? dump->columns : cells_across(width, REPORT_WIDTH - LABEL_WIDTH);
    if (dump->is_shared)
        document_heading(document, "%s as block %" PRIu64 " ends (? unwritten)", dump->name, block);
    else
        document_heading(document, "%s at the end (? unwritten)", dump->name);
    for (guint first = 0; first < dump->cells->len; first += across) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint i = first; i < MIN(first + across, dump->cells->len); i++)
            g_string_append_printf(text, " %*s", width, cells[i] ? cells[i] : "?");
        Document *row = dump->columns
                            ? document_line(document, INK_FAINT, "  row %4u: ", first / across)
                            : document_line(document, INK_FAINT, "%10u: ", first);
        document_span(row, INK_PLAIN, "%s", text->str);
    }
}

void trace_values_write(Document *document, const TraceValues *values, const ReportView *view)
{
    if (values->visits)
        write_visits(document, values, view);
    if (values->is_cut || values->remarks->len)
        document_gap(document);
    if (values->is_cut)
        document_text(document, INK_WARN, "The block goes on; these are only its first visits.");
    for (guint i = 0; i < values->remarks->len; i++)
        document_text(document, INK_WARN, "%s", (char *)values->remarks->pdata[i]);
    for (guint i = 0; values->dumps && i < values->dumps->len; i++)
        write_dump(document, &g_array_index(values->dumps, DumpedArray, i), values->block);
}

/* ---- As JSON ---- */

/* Pointers, infinities and NaN are strings. */
static void add_values(cJSON *object, const char *key, const char *const *texts, guint count)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (guint i = 0; i < count; i++) {
        const char *text = texts[i];
        const bool is_number = text && g_ascii_isdigit(text[*text == '-']) && !strchr(text, 'x');
        cJSON_AddItemToArray(list, !text       ? cJSON_CreateNull()
                                   : is_number ? cJSON_CreateRaw(text)
                                               : cJSON_CreateString(text));
    }
}

static void add_visits_json(cJSON *json, const TraceValues *values)
{
    cJSON *list = cJSON_AddArrayToObject(json, "values");
    for (guint i = 0; i < values->visits->len; i++) {
        const ShownVisit *visit = &g_array_index(values->visits, ShownVisit, i);
        cJSON *object = json_append_object(list);
        g_autofree char *mask = g_strdup_printf("0x%08x", visit->mask);
        json_add_text(object, "name", visit->name);
        json_add_text(object, "type", visit->type);
        json_add_number(object, "line", visit->line);
        json_add_number(object, "warp", visit->warp);
        json_add_text(object, "mask", mask);
        add_values(object, "lanes", visit->lanes, WARP_SIZE);
    }
    cJSON_AddBoolToObject(json, "values_cut", values->is_cut);
}

void trace_values_add_json(cJSON *json, const TraceValues *values)
{
    if (values->visits)
        add_visits_json(json, values);
    cJSON *list = values->dumps ? cJSON_AddArrayToObject(json, "dumps") : NULL;
    for (guint i = 0; values->dumps && i < values->dumps->len; i++) {
        const DumpedArray *dump = &g_array_index(values->dumps, DumpedArray, i);
        cJSON *object = json_append_object(list);
        json_add_text(object, "name", dump->name);
        json_add_text(object, "type", dump->type);
        json_add_number(object, "columns", dump->columns ? dump->columns : dump->cells->len);
        add_values(object, "values", (const char *const *)dump->cells->pdata, dump->cells->len);
    }
}
