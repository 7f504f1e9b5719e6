#include "grader/lab/trace/recorder.h"

#include <string.h>

enum { MAX_WARPS = 32 };

/* One warp on one line, within the current block. */
typedef struct {
    uint32_t visits;
    bool is_active, is_divergent;
    uint64_t full_visits, partial_visits;
    uint32_t loop_site; /* of the line's last loop test, plus one */
    uint64_t uniform_trips, divergent_trips;
} WarpOnLine;

struct Recorder {
    const TraceRequest *request;
    Trace *trace;
    uint32_t launch;
    uint64_t block;
    bool has_block, block_diverged, is_settled; /* the last: a divergent block has been kept */
    uint32_t phases[MAX_WARPS];
    WarpOnLine **warps; /* by line: NULL, or one for each warp */
    GArray *lines_met;  /* of uint32_t: those that are not NULL */
};

Recorder *recorder_new(const TraceRequest *request, uint32_t launch, Trace *trace)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){
        .request = request,
        .trace = trace,
        .launch = launch,
        .warps = g_new0(WarpOnLine *, trace->n_lines),
        .lines_met = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    if (!recorder)
        return;
    for (guint i = 0; i < recorder->lines_met->len; i++)
        g_free(recorder->warps[g_array_index(recorder->lines_met, uint32_t, i)]);
    g_array_unref(recorder->lines_met);
    g_free(recorder->warps);
    g_free(recorder);
}

static void add_warp(TraceLine *line, const WarpOnLine *warp)
{
    line->active_warps += warp->is_active;
    line->divergent_warps += warp->is_divergent;
    const uint64_t uniform = line->is_loop ? warp->uniform_trips : warp->full_visits;
    const uint64_t divergent = line->is_loop ? warp->divergent_trips : warp->partial_visits;
    line->uniform_trips = MAX(line->uniform_trips, uniform);
    line->divergent_trips = MAX(line->divergent_trips, divergent);
}

void recorder_finish(Recorder *recorder)
{
    const uint32_t n_warps = MIN(recorder->trace->warps_per_block, MAX_WARPS);
    for (guint i = 0; i < recorder->lines_met->len; i++) {
        const uint32_t line = g_array_index(recorder->lines_met, uint32_t, i);
        for (uint32_t warp = 0; warp < n_warps; warp++)
            add_warp(&recorder->trace->lines[line], &recorder->warps[line][warp]);
        memset(recorder->warps[line], 0, n_warps * sizeof(WarpOnLine));
    }
    memset(recorder->phases, 0, sizeof recorder->phases);
}

static void enter_block(Recorder *recorder, uint64_t block)
{
    recorder_finish(recorder);
    recorder->is_settled |= recorder->block_diverged;
    recorder->block = block;
    recorder->has_block = true;
    if (recorder->request->seek_divergence && !recorder->is_settled) {
        g_array_set_size(recorder->trace->steps, 0);
        recorder->trace->steps_cut = false;
        recorder->trace->shown_block = block;
    }
}

static void keep_step(const Recorder *recorder, const SimtEvent *event, uint32_t visit)
{
    Trace *trace = recorder->trace;
    if (event->block < trace->shown_block ||
        event->block - trace->shown_block > recorder->request->more_blocks)
        return;
    trace->steps_cut = trace->steps->len == TRACE_MAX_STEPS;
    if (trace->steps_cut)
        return;
    TraceStep step = {
        .kind = event->kind,
        .block = event->block,
        .warp = event->warp,
        .line = event->line,
        .visit = visit,
        .phase = recorder->phases[event->warp],
        .mask = event->mask,
        .present = event->present,
        .taken = event->taken,
        .clock = event->clock,
    };
    if (event->kind == SIMT_EVENT_GLOBAL || event->kind == SIMT_EVENT_SHARED) {
        step.array = g_string_chunk_insert_const(trace->names, event->array ? event->array : "");
        step.size = event->size;
        step.cost = event->cost;
        step.is_store = event->is_store;
        memcpy(step.offsets, event->offsets, sizeof step.offsets);
    }
    g_array_append_val(trace->steps, step);
}

/* Of the tests in `a && b`, the last one sees the lanes that make the trip. */
static void count_trip(TraceLine *line, WarpOnLine *warp, const SimtEvent *event)
{
    line->is_loop = true;
    if (event->site + 1 > warp->loop_site) {
        warp->loop_site = event->site + 1;
        warp->uniform_trips = warp->divergent_trips = 0;
    }
    const uint32_t staying = event->mask & ~event->loop_exits;
    if (event->site + 1 == warp->loop_site && staying)
        ++*(staying == event->present ? &warp->uniform_trips : &warp->divergent_trips);
}

static void count(TraceLine *line, WarpOnLine *warp, const SimtEvent *event)
{
    const bool is_partial = event->mask != event->present;
    warp->is_active = true;
    warp->is_divergent |= is_partial;
    switch (event->kind) {
    case SIMT_EVENT_LINE:
        line->visits++;
        line->lanes += (uint64_t)__builtin_popcount(event->mask);
        ++*(is_partial ? &warp->partial_visits : &warp->full_visits);
        break;
    case SIMT_EVENT_BRANCH:
        warp->is_divergent |= event->taken && event->taken != event->mask;
        if (event->in_loop_test)
            count_trip(line, warp, event);
        break;
    case SIMT_EVENT_GLOBAL:
        line->global_requests++;
        line->global_sectors += event->cost;
        break;
    case SIMT_EVENT_SHARED:
        line->shared_requests++;
        line->shared_wavefronts += event->cost;
        line->bank_ways = MAX(line->bank_ways, event->cost);
        break;
    case SIMT_EVENT_BARRIER:
        line->barriers++;
        break;
    case SIMT_EVENT_EXIT:
        break;
    }
}

static bool passes(const TraceFilter *filter, const SimtEvent *event, uint32_t visit,
                   uint32_t phase)
{
    return (!filter->block || filter->block == event->block + 1) &&
           (!filter->warp || filter->warp == event->warp + 1) &&
           (!filter->visit || filter->visit == visit) &&
           (!filter->phase || filter->phase == phase + 1);
}

void recorder_observe(const SimtEvent *event, void *data)
{
    Recorder *recorder = data;
    if (event->launch != recorder->launch || event->warp >= MAX_WARPS ||
        event->line >= recorder->trace->n_lines)
        return;
    if (!recorder->has_block || event->block != recorder->block)
        enter_block(recorder, event->block);
    if (!recorder->warps[event->line]) {
        recorder->warps[event->line] = g_new0(WarpOnLine, MAX_WARPS);
        g_array_append_vals(recorder->lines_met, &event->line, 1);
    }
    WarpOnLine *warp = &recorder->warps[event->line][event->warp];
    warp->visits += event->kind == SIMT_EVENT_LINE;
    keep_step(recorder, event, warp->visits);
    if (event->line &&
        passes(&recorder->request->filter, event, warp->visits, recorder->phases[event->warp]))
        count(&recorder->trace->lines[event->line], warp, event);
    recorder->block_diverged |= warp->is_divergent;
    recorder->phases[event->warp] += event->kind == SIMT_EVENT_BARRIER;
}
