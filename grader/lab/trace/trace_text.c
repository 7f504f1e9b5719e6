/* A trace as text and as JSON. */
#include "expr/number.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"
#include "grader/lab/trace/trace.h"
#include "grader/lab/trace/trace_values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_RUNS_SHOWN = 8, MAX_WARP_GROUPS_SHOWN = 8, MAX_MASKS_IN_JSON = 256, TABLE_INDENT = 35 };

static bool is_shown(const Trace *trace, const TraceStep *step, uint32_t line)
{
    return step->line == line && step->block == trace->shown_block;
}

/* Where a condition and its statement share a line: an access that fewer lanes reach than start the
 * line. Otherwise NULL. */
static const TraceStep *guarded_access(const Trace *trace, uint32_t line)
{
    uint32_t started[32] = { 0 };
    for (guint i = 0; i < trace->steps->len; i++) {
        const TraceStep *step = &g_array_index(trace->steps, TraceStep, i);
        if (!is_shown(trace, step, line))
            continue;
        if (step->kind == SIMT_EVENT_LINE)
            started[step->warp] = step->mask;
        else if (step->array && step->mask != started[step->warp])
            return step;
    }
    return NULL;
}

/* The lanes of each of a warp's visits to a line: those that make `access`, if it is not NULL. */
static GArray *visit_masks(const Trace *trace, uint32_t line, uint32_t warp,
                           const TraceStep *access)
{
    GArray *masks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < trace->steps->len; i++) {
        const TraceStep *step = &g_array_index(trace->steps, TraceStep, i);
        if (!is_shown(trace, step, line) || step->warp != warp)
            continue;
        const uint32_t lanes = access ? 0 : step->mask;
        if (step->kind == SIMT_EVENT_LINE)
            g_array_append_val(masks, lanes);
        else if (access && masks->len && step->array == access->array &&
                 step->is_store == access->is_store)
            g_array_index(masks, uint32_t, masks->len - 1) |= step->mask;
    }
    return masks;
}

static double efficiency(const TraceLine *line)
{
    return line->visits ? (double)line->lanes / (32.0 * (double)line->visits) : 0;
}

static void write_notes(Document *document, const TraceLine *line)
{
    if (line->is_loop)
        document_line(document, INK_FAINT,
                      "%*sloop: %" PRIu64 " uniform iteration%s, %" PRIu64 " divergent",
                      TABLE_INDENT, "", line->uniform_trips, line->uniform_trips == 1 ? "" : "s",
                      line->divergent_trips);
    if (line->global_requests)
        document_line(document, INK_FAINT, "%*sglobal: %.3g sector%s per request", TABLE_INDENT, "",
                      (double)line->global_sectors / (double)line->global_requests,
                      line->global_sectors == line->global_requests ? "" : "s");
    if (line->bank_ways > 1)
        document_line(document, INK_WARN, "%*sshared: up to %u ways on a bank", TABLE_INDENT, "",
                      line->bank_ways);
    else if (line->shared_requests)
        document_line(document, INK_FAINT, "%*sshared: no bank conflicts", TABLE_INDENT, "");
}

static void write_table(Document *document, const Trace *trace, const ReportView *view)
{
    document_gap(document);
    document_line(document, INK_FAINT, "%5s%9s%11s%6s", "", "active", "divergent", "SIMD");
    document_line(document, INK_FAINT, "%5s%9s%11s%6s", "line", "warps", "warps", "eff.");
    for (uint32_t number = 1, previous = 0; number < trace->n_lines; number++) {
        const TraceLine *line = &trace->lines[number];
        g_autofree char *text = line->active_warps ? report_source_line(view, number, 66) : NULL;
        if (!text || g_str_equal(text, "}") || g_str_equal(text, "{"))
            continue;
        report_write_file_heading(document, view, previous, number);
        previous = number;
        Document *row = document_line(document, INK_FAINT, "%5u", report_own_line(view, number));
        document_span(row, INK_PLAIN, "%9" PRIu64, line->active_warps);
        document_span(row, line->divergent_warps ? INK_WARN : INK_PLAIN, "%11" PRIu64,
                      line->divergent_warps);
        document_span(row, INK_PLAIN, "%5.0f%%  %s", 100 * efficiency(line), text);
        write_notes(document, line);
    }
}

static char *span_text(const char *noun, uint32_t first, uint32_t last)
{
    if (first == last)
        return g_strdup_printf("%s %u", noun, first);
    return g_strdup_printf("%ss %u-%u", noun, first, last);
}

/* One row for each run of equal masks. */
static void write_masks(Document *document, const char *warps, const GArray *masks)
{
    if (masks->len == 0)
        document_line(document, INK_FAINT, "  %-33sidle", warps);
    for (guint first = 0, last, rows = 0; first < masks->len; first = last + 1) {
        if (rows++ == MAX_RUNS_SHOWN) {
            document_line(document, INK_FAINT, "  %12s... %u iterations in all", "", masks->len);
            return;
        }
        const uint32_t mask = g_array_index(masks, uint32_t, first);
        for (last = first;
             last + 1 < masks->len && g_array_index(masks, uint32_t, last + 1) == mask;)
            last++;
        char lanes[33] = "";
        for (int lane = 0; lane < 32; lane++)
            lanes[lane] = mask >> lane & 1 ? '#' : '.';
        g_autofree char *iterations = span_text("iteration", first + 1, last + 1);
        Document *row = document_line(document, INK_FAINT, "  %-12s%-21s", first ? "" : warps,
                                      masks->len > 1 ? iterations : "");
        document_span(row, INK_PLAIN, "%s %4.0f%%", lanes, __builtin_popcount(mask) / 0.32);
    }
}

static bool same_masks(const GArray *a, const GArray *b)
{
    return a->len == b->len &&
           (!a->len || memcmp(a->data, b->data, a->len * sizeof(uint32_t)) == 0);
}

static void write_line_masks(Document *document, const Trace *trace, uint32_t line,
                             const char *text, const ReportView *view)
{
    g_autofree char *number = g_strdup_printf("line %u", line),
                    *place = report_name_lines(view, number);
    document_gap(document);
    document_line(document, INK_PLAIN, "%s: %s", place, text);
    const TraceStep *access = guarded_access(trace, line);
    if (access)
        document_line(document, INK_FAINT,
                      "  the lanes that %s %s:", access->is_store ? "write" : "read",
                      access->array);
    for (uint32_t first = 0, last, groups = 0; first < trace->warps_per_block; first = last + 1) {
        if (groups++ == MAX_WARP_GROUPS_SHOWN) {
            document_line(document, INK_FAINT, "  ... --json has every warp");
            return;
        }
        g_autoptr(GArray) masks = visit_masks(trace, line, first, access);
        for (last = first; last + 1 < trace->warps_per_block; last++) {
            g_autoptr(GArray) next = visit_masks(trace, line, last + 1, access);
            if (!same_masks(masks, next))
                break;
        }
        g_autofree char *warps = span_text("warp", first, last);
        write_masks(document, warps, masks);
    }
}

/* Whether some warp of the shown block ran the line with lanes switched off. A loop's own line
 * would only repeat its body's masks. */
static bool has_partial_mask(const Trace *trace, uint32_t line)
{
    for (guint i = 0; i < trace->steps->len; i++) {
        const TraceStep *step = &g_array_index(trace->steps, TraceStep, i);
        if (step->line == line && step->mask != step->present &&
            (step->array || (step->kind == SIMT_EVENT_LINE && !trace->lines[line].is_loop)))
            return true;
    }
    return false;
}

static void write_lanes(Document *document, const Trace *trace, const ReportView *view)
{
    bool any = false;
    for (uint32_t line = 1; line < trace->n_lines; line++) {
        g_autofree char *text =
            trace->lines[line].divergent_warps ? report_source_line(view, line, 66) : NULL;
        if (!text || g_str_equal(text, "}") || !has_partial_mask(trace, line))
            continue;
        if (!any)
            document_heading(document, "Lanes in block %" PRIu64 " (lane 0 first, # active)",
                             trace->shown_block);
        any = true;
        write_line_masks(document, trace, line, text, view);
    }
    if (!any || !trace->steps_cut)
        return;
    document_gap(document);
    document_line(document, INK_FAINT, "These are the block's first %d steps.", TRACE_MAX_STEPS);
}

static char *dim3_text(Dim3 dim)
{
    const Shape shape = { dim.z > 1 ? 3 : dim.y > 1 ? 2 : 1, { dim.x, dim.y, dim.z }, 0 };
    return shape_text(&shape);
}

void trace_write(Document *document, const Trace *trace, const ReportView *view)
{
    Document *report = report_begin(document, view);
    if (trace->counters.warp_instructions) {
        g_autofree char *grid = dim3_text(trace->grid);
        g_autofree char *block = dim3_text(trace->block);
        g_autofree char *warps = number_format((double)trace->warps, 3);
        Document *title = document_line(report, INK_BOLD, "%s", trace->kernel);
        if (trace->shape)
            document_span(title, INK_PLAIN, " at %s", trace->shape);
        document_span(title, INK_PLAIN, ": grid %s, block %s; %s warp%s, %u per block", grid, block,
                      warps, trace->warps == 1 ? "" : "s", trace->warps_per_block);
        write_table(report, trace, view);
        write_lanes(report, trace, view);
    }
    if (trace->values)
        trace_values_write(report, trace->values, view);
    report_write_output(report, trace->output, view);
    for (guint i = 0; i < trace->findings->len; i++) {
        document_gap(report);
        report_write_finding(report, trace->findings->pdata[i], view);
    }
}

static cJSON *masks_to_json(const Trace *trace, uint32_t line)
{
    cJSON *warps = cJSON_CreateArray();
    const TraceStep *access = guarded_access(trace, line);
    for (uint32_t warp = 0; warp < MIN(trace->warps_per_block, 32); warp++) {
        g_autoptr(GArray) masks = visit_masks(trace, line, warp, access);
        cJSON *list = cJSON_CreateArray();
        for (guint i = 0; i < MIN(masks->len, MAX_MASKS_IN_JSON); i++) {
            g_autofree char *text = g_strdup_printf("0x%08x", g_array_index(masks, uint32_t, i));
            cJSON_AddItemToArray(list, cJSON_CreateString(text));
        }
        cJSON_AddItemToArray(warps, list);
    }
    return warps;
}

static cJSON *line_to_json(const Trace *trace, uint32_t number)
{
    const TraceLine *line = &trace->lines[number];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "line", number);
#define ADD(name) cJSON_AddNumberToObject(json, #name, (double)line->name)
    ADD(active_warps);
    ADD(divergent_warps);
    ADD(visits);
    cJSON_AddNumberToObject(json, "simd_efficiency", efficiency(line));
    cJSON_AddBoolToObject(json, "is_loop", line->is_loop);
    ADD(uniform_trips);
    ADD(divergent_trips);
    ADD(global_requests);
    ADD(global_sectors);
    ADD(shared_requests);
    ADD(bank_ways);
#undef ADD
    cJSON_AddItemToObject(json, "masks", masks_to_json(trace, number));
    return json;
}

static cJSON *dim3_to_json(Dim3 dim)
{
    return cJSON_CreateDoubleArray((const double[]){ dim.x, dim.y, dim.z }, 3);
}

cJSON *trace_to_json(const Trace *trace)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "verdict", verdict_name(findings_verdict(trace->findings)));
    json_add_text(json, "kernel", trace->kernel);
    cJSON_AddItemToObject(json, "grid", dim3_to_json(trace->grid));
    cJSON_AddItemToObject(json, "block", dim3_to_json(trace->block));
    cJSON_AddNumberToObject(json, "blocks", (double)trace->blocks);
    cJSON_AddNumberToObject(json, "warps", (double)trace->warps);
    cJSON_AddNumberToObject(json, "warps_per_block", trace->warps_per_block);
    cJSON_AddNumberToObject(json, "shown_block", (double)trace->shown_block);
    cJSON *lines = cJSON_AddArrayToObject(json, "lines");
    for (uint32_t line = 1; line < trace->n_lines; line++)
        if (trace->lines[line].active_warps)
            cJSON_AddItemToArray(lines, line_to_json(trace, line));
    cJSON_AddItemToObject(json, "findings", findings_to_json(trace->findings));
    cJSON_AddItemToObject(json, "counters", counters_to_json(&trace->counters, NAN));
    json_add_text(json, "output", trace->output);
    if (trace->values)
        trace_values_add_json(json, trace->values);
    return json;
}
