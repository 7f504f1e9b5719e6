/* Traces one launch of a kernel. The file is compiled with -G, so that its instructions follow the
 * source, and a Recorder watches each warp go from line to line. The result has totals for each
 * line over the whole launch, and every step of a few blocks. Any thread may call this.
 *
 * A warp is divergent on a line when only some of the lanes that it was launched with run the line,
 * or when a branch on the line splits them. */
#pragma once

#include "grader/lab/report/report.h"
#include "grader/lab/trace/target.h"

#define TRACE_MAX_STEPS 50000

/* Limits the totals by line to one block, warp, visit or phase. Each counts from 1, and 0 is any.
 */
typedef struct {
    uint64_t block;
    uint32_t warp, visit, phase;
} TraceFilter;

typedef struct {
    /* Of a solve's launches, the largest is traced, or the largest of the target's kernel. Without
     * a shape, a small ragged one is taken. */
    LaunchTarget target;
    uint64_t shown_block; /* the first block whose steps are kept: linear, x fastest */
    uint32_t more_blocks; /* how many after it are kept too */
    bool seek_divergence; /* show the first block that diverges instead, or else the last */
    TraceFilter filter;
    const char *const *shows, *const *dumps; /* as for trace_values_take */
} TraceRequest;

/* Over the whole launch. */
typedef struct {
    uint64_t active_warps, divergent_warps;
    uint64_t visits, lanes; /* warps starting the line, and their active lanes */
    bool is_loop;
    /* The most that any warp made: trips of a loop, or visits to any other line. */
    uint64_t uniform_trips, divergent_trips;
    uint64_t global_requests, global_sectors;
    uint64_t shared_requests, shared_wavefronts;
    uint32_t bank_ways; /* the worst request's conflict; 1 if there is none */
    uint64_t barriers;  /* warps arriving */
} TraceLine;

/* One step of one warp of a shown block. */
typedef struct {
    SimtEventKind kind;
    uint64_t block;
    uint32_t warp, line;
    uint32_t visit; /* this warp's nth time on this line, from 1: the trip, inside a loop */
    uint32_t phase; /* barriers this warp has passed */
    uint32_t mask, present, taken;
    uint64_t clock;    /* instructions this warp has run: the barrier timeline's axis */
    const char *array; /* this and the rest are for accesses, as in SimtEvent */
    uint32_t size, cost, offsets[32];
    bool is_store;
} TraceStep;

typedef struct {
    char *kernel;
    char *shape; /* "M=19, N=37, K=35" when a lab's solve made the launch; or NULL */
    Dim3 grid, block;
    uint64_t blocks, warps, shown_block;
    uint32_t warps_per_block;
    TraceLine *lines; /* indexed by source line */
    uint32_t n_lines;
    GArray *steps;  /* of TraceStep, in the order run; each warp's own are in its program order */
    bool steps_cut; /* there were more than TRACE_MAX_STEPS */
    SimtCounters counters;
    GPtrArray *findings;        /* of Finding, a compile error included */
    char *output;               /* what the kernel printed; not yet printable */
    struct TraceValues *values; /* NULL unless some were asked for */
    GStringChunk *names;        /* owns the steps' `array` */
} Trace;

/* A faulty kernel gives a Trace with findings. An unknown kernel or unfitting arguments are an
 * input error that says what the file offers. */
Trace *trace_run(const TraceRequest *request, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* As report_write and report_to_json: the table by line, then the shown block's lane masks. */
void trace_write(Document *document, const Trace *trace, const ReportView *view);
cJSON *trace_to_json(const Trace *trace);
