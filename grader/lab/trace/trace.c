#include "grader/lab/trace/trace.h"

#include "base/error.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/trace/trace_values.h"
#include "grader/lab/watchdog.h"

#include <string.h>

enum { TRACE_BUDGET = 60000000, LOGBOOK_BYTES = 256 << 20 };

typedef struct {
    const TraceRequest *request;
    const Build *build;
    SimtOptions options;
    Trace *trace;
} Tracer;

void trace_free(Trace *trace)
{
    if (!trace)
        return;
    g_free(trace->kernel);
    g_free(trace->shape);
    g_free(trace->lines);
    g_free(trace->output);
    trace_values_free(trace->values);
    g_array_unref(trace->steps);
    g_ptr_array_unref(trace->findings);
    g_string_chunk_free(trace->names);
    g_free(trace);
}

static Trace *trace_new(const TraceRequest *request)
{
    uint32_t n_lines = 2;
    for (const char *c = request->target.source; *c; c++)
        n_lines += *c == '\n';
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){
        .kernel = g_strdup(request->target.kernel ? request->target.kernel : ""),
        .shown_block = request->shown_block,
        .lines = g_new0(TraceLine, n_lines),
        .n_lines = n_lines,
        .steps = g_array_new(FALSE, FALSE, sizeof(TraceStep)),
        .findings = findings_new(),
        .output = g_strdup(""),
        .names = g_string_chunk_new(256),
    };
    return trace;
}

static void set_launch(Trace *trace, const SimtFunction *kernel, Dim3 grid, Dim3 block)
{
    g_free(trace->kernel);
    trace->kernel = g_strdup(kernel->source_name);
    trace->grid = grid;
    trace->block = block;
    trace->blocks = dim3_volume(grid);
    trace->warps_per_block = (uint32_t)((dim3_volume(block) + 31) / 32);
    trace->warps = trace->blocks * trace->warps_per_block;
}

static void take_results(Trace *trace, const Runtime *runtime)
{
    const SimtRun *run = runtime_device(runtime);
    const GPtrArray *findings = simt_run_findings(run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        findings_add(trace->findings, finding->kind, finding->severity, finding->line,
                     finding->advice, "%s", finding->message)
            ->other_line = finding->other_line;
    }
    trace->counters = simt_run_counters(run);
    g_free(trace->output);
    trace->output = g_strdup(simt_run_output(run));
}

/* One warp on one line, within one block. */
typedef struct {
    uint32_t visits;
    bool is_active, is_divergent;
    uint64_t full_visits, partial_visits;
    uint32_t loop_site; /* of the line's last loop test, plus one */
    uint64_t uniform_trips, divergent_trips;
} WarpOnLine;

/* A block that has started and not ended. There are several while blocks wait for each other. */
typedef struct {
    uint64_t number, n_exited;
    uint32_t phases[MAX_WARPS];
    GHashTable *lines; /* a line, to a WarpOnLine for each warp */
} TracedBlock;

/* Turns the device's events for one launch into a Trace's totals and steps. */
typedef struct {
    const TraceRequest *request;
    Trace *trace;
    uint32_t launch;
    bool is_settled;    /* a divergent block has been kept */
    GHashTable *blocks; /* a block's number, to its TracedBlock */
} Recorder;

static void open_block_free(gpointer block)
{
    g_hash_table_unref(((TracedBlock *)block)->lines);
    g_free(block);
}

static Recorder *recorder_new(const TraceRequest *request, uint32_t launch, Trace *trace)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){
        .request = request,
        .trace = trace,
        .launch = launch,
        .blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, open_block_free, NULL),
    };
    return recorder;
}

static void recorder_free(Recorder *recorder)
{
    g_hash_table_unref(recorder->blocks);
    g_free(recorder);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

static void add_warp(TraceLine *line, const WarpOnLine *warp)
{
    line->active_warps += warp->is_active;
    line->divergent_warps += warp->is_divergent;
    const uint64_t uniform = line->is_loop ? warp->uniform_trips : warp->full_visits;
    const uint64_t divergent = line->is_loop ? warp->divergent_trips : warp->partial_visits;
    line->uniform_trips = MAX(line->uniform_trips, uniform);
    line->divergent_trips = MAX(line->divergent_trips, divergent);
}

static void add_block(gpointer block, G_GNUC_UNUSED gpointer same, gpointer data)
{
    Trace *trace = data;
    GHashTableIter lines;
    gpointer line, warps;
    g_hash_table_iter_init(&lines, ((TracedBlock *)block)->lines);
    while (g_hash_table_iter_next(&lines, &line, &warps))
        for (uint32_t warp = 0; warp < MIN(trace->warps_per_block, MAX_WARPS); warp++)
            add_warp(&trace->lines[GPOINTER_TO_UINT(line)], (WarpOnLine *)warps + warp);
}

/* Adds the blocks that a fault has cut short to the totals. */
static void recorder_finish(Recorder *recorder)
{
    g_hash_table_foreach(recorder->blocks, add_block, recorder->trace);
}

static TracedBlock *open_block(Recorder *recorder, uint64_t number)
{
    TracedBlock *block = g_hash_table_lookup(recorder->blocks, &number);
    if (block)
        return block;
    block = g_new0(TracedBlock, 1);
    block->number = number;
    block->lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_add(recorder->blocks, block);
    if (recorder->request->seek_divergence && !recorder->is_settled) {
        g_array_set_size(recorder->trace->steps, 0);
        recorder->trace->steps_cut = false;
        recorder->trace->shown_block = number;
    }
    return block;
}

static void keep_step(const Recorder *recorder, const SimtEvent *event, uint32_t visit,
                      uint32_t phase)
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
        .phase = phase,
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

static void count_event(TraceLine *line, WarpOnLine *warp, const SimtEvent *event)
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
        line->bank_ways = MAX(line->bank_ways, event->ways);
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

static void recorder_observe(const SimtEvent *event, void *data)
{
    Recorder *recorder = data;
    if (event->launch != recorder->launch || event->warp >= recorder->trace->warps_per_block ||
        event->line >= recorder->trace->n_lines)
        return;
    Trace *trace = recorder->trace;
    TracedBlock *block = open_block(recorder, event->block);
    WarpOnLine *warps = g_hash_table_lookup(block->lines, GUINT_TO_POINTER(event->line));
    if (!warps) {
        warps = g_new0(WarpOnLine, MIN(trace->warps_per_block, MAX_WARPS));
        g_hash_table_insert(block->lines, GUINT_TO_POINTER(event->line), warps);
    }
    WarpOnLine *warp = &warps[event->warp];
    uint32_t *phase = &block->phases[event->warp];
    warp->visits += event->kind == SIMT_EVENT_LINE;
    keep_step(recorder, event, warp->visits, *phase);
    if (event->line && passes(&recorder->request->filter, event, warp->visits, *phase))
        count_event(&trace->lines[event->line], warp, event);
    recorder->is_settled |= warp->is_divergent && event->block == trace->shown_block;
    *phase += event->kind == SIMT_EVENT_BARRIER;
    if (event->kind == SIMT_EVENT_EXIT && (block->n_exited += (uint64_t)__builtin_popcount(
                                               event->mask)) == dim3_volume(trace->block)) {
        add_block(block, block, trace);
        g_hash_table_remove(recorder->blocks, block);
    }
}

static SimtOptions observed_options(const Tracer *tracer, Recorder *recorder)
{
    SimtOptions options = tracer->options;
    options.observe = recorder_observe;
    options.observer_data = recorder;
    return options;
}

/* Readies the options for an unobserved run under the next schedule, if the traced run has passed
 * and might not under that. A trace has no right output to compare with, so only faults count. */
static bool next_schedule(const Tracer *tracer, const Runtime *traced, SimtOptions *options)
{
    return ++options->schedule < SCHEDULE_COUNT && simt_run_may_vary(runtime_device(traced)) &&
           findings_verdict(tracer->trace->findings) == VERDICT_PASS;
}

/* What is run: a kernel with the target's arguments, or `solve` with a problem's. */
typedef struct {
    const SimtFunction *function;
    const Problem *problem;
    uint64_t values[LAB_MAX_PARAMETERS]; /* solve's arguments, once it has been called */
} TracedCall;

static Runtime *make_call(const Tracer *tracer, TracedCall *call, const SimtOptions *options,
                          GError **error)
{
    SimtProgram *program = tracer->build->program;
    return call->problem
               ? problem_run(call->problem, program, call->function, options, call->values)
               : target_run_kernel(&tracer->request->target, program, call->function, options,
                                   error);
}

/* Which block is shown is known only after the trace, so its values take another run. A lab's
 * own buffers are dumped as `solve` leaves them, since a later launch may be the one to fill them.
 */
static gboolean take_values(const Tracer *tracer, TracedCall *call, uint32_t launch, GError **error)
{
    const TraceRequest *request = tracer->request;
    Trace *trace = tracer->trace;
    g_autoptr(Logbook) logbook = logbook_new(
        &(LogbookRequest){ launch, trace->shown_block, LOGBOOK_BYTES, request->dumps != NULL });
    SimtOptions options = tracer->options;
    options.watcher = &logbook->watcher;
    g_autoptr(Runtime) runtime = make_call(tracer, call, &options, NULL);
    for (uint32_t i = 0; request->dumps && call->problem && i < call->problem->lab->n_parameters;
         i++) {
        const ProblemArgument *buffer = &call->problem->arguments[i];
        const Array *array =
            buffer->size ? run_array_at(runtime_device(runtime), call->values[i]) : NULL;
        if (array && array->data)
            logbook_keep_result(logbook, array)->type =
                value_type_of_element(buffer->parameter->type);
    }
    trace->values = trace_values_take(logbook, request->shows, request->dumps, error);
    return trace->values != NULL;
}

static gboolean trace_call(const Tracer *tracer, TracedCall *call, uint32_t launch, GError **error)
{
    const TraceRequest *request = tracer->request;
    g_autoptr(Recorder) recorder = recorder_new(request, launch, tracer->trace);
    const SimtOptions options = observed_options(tracer, recorder);
    g_autoptr(Runtime) runtime = make_call(tracer, call, &options, error);
    if (!runtime)
        return FALSE;
    recorder_finish(recorder);
    take_results(tracer->trace, runtime);
    for (SimtOptions other = tracer->options; next_schedule(tracer, runtime, &other);) {
        g_autoptr(Runtime) again = make_call(tracer, call, &other, NULL);
        simt_run_explain_schedule(runtime_device(again), NULL, tracer->trace->findings);
    }
    return !(request->shows || request->dumps) || take_values(tracer, call, launch, error);
}

static gboolean trace_kernel(const Tracer *tracer, GError **error)
{
    const TraceRequest *request = tracer->request;
    const SimtFunction *kernel = target_find_kernel(&request->target, tracer->build, error);
    if (!kernel)
        return FALSE;
    set_launch(tracer->trace, kernel, request->target.grid, request->target.block);
    return trace_call(tracer, &(TracedCall){ .function = kernel }, 0, error);
}

/* Runs solve unobserved to find its largest launch, and makes that the trace's. Returns the
 * launch's number, or UINT32_MAX if there is none. */
static uint32_t choose_launch(const Tracer *tracer, const Problem *problem,
                              const SimtFunction *solve)
{
    uint64_t values[LAB_MAX_PARAMETERS], most = 0;
    g_autoptr(Runtime) runtime =
        problem_run(problem, tracer->build->program, solve, &tracer->options, values);
    const char *name = tracer->request->target.kernel;
    uint32_t count, chosen = UINT32_MAX;
    const RuntimeStep *steps = runtime_plan(runtime, &count);
    for (uint32_t i = 0, launch = 0; i < count; launch += steps[i++].kind == STEP_LAUNCH) {
        const SimtLaunch *step = &steps[i].launch;
        if (steps[i].kind != STEP_LAUNCH ||
            dim3_volume(step->grid) * dim3_volume(step->block) < most ||
            (name && g_strcmp0(step->kernel->source_name, name) != 0))
            continue;
        most = dim3_volume(step->grid) * dim3_volume(step->block);
        chosen = launch;
        set_launch(tracer->trace, step->kernel, step->grid, step->block);
    }
    if (chosen == UINT32_MAX)
        take_results(tracer->trace, runtime);
    return chosen;
}

static gboolean trace_solve(const Tracer *tracer, GError **error)
{
    const TraceRequest *request = tracer->request;
    Trace *trace = tracer->trace;
    const SimtFunction *solve =
        target_find_solve(&request->target, tracer->build, trace->findings, error);
    if (!solve)
        return findings_winner(trace->findings)->line != 0;
    const Shape *shape =
        request->target.shape ? request->target.shape : target_usual_shape(request->target.lab);
    g_autoptr(Problem) problem =
        problem_new(request->target.lab, shape, 0, PROBLEM_MAX_BYTES, error);
    if (!problem)
        return FALSE;
    trace->shape = lab_shape_words(request->target.lab, shape);
    const uint32_t launch = choose_launch(tracer, problem, solve);
    if (launch == UINT32_MAX)
        return findings_verdict(trace->findings) != VERDICT_PASS ||
               input_error(error, "solve launches no kernel%s%s",
                           request->target.kernel ? " called " : "",
                           request->target.kernel ? request->target.kernel : "");
    return trace_call(tracer, &(TracedCall){ solve, .problem = problem }, launch, error);
}

Trace *trace_run(const TraceRequest *request, GError **error)
{
    const Device *device =
        device_find(request->target.lab ? request->target.lab->device : "a100", error);
    g_autoptr(Watchdog) watchdog = watchdog_start(WATCHDOG_SECONDS, request->target.cancel);
    g_auto(Build) build = { 0 };
    if (!device ||
        !target_start_build(&request->target, (CompileOptions){ .kind = COMPILE_DEBUG }, &build,
                            error) ||
        !build_finish(&build, error))
        return NULL;

    g_autoptr(Trace) trace = trace_new(request);
    build_add_errors(&build, trace->findings);
    Tracer tracer = { request, &build, device_run_options(device), trace };
    tracer.options.max_instructions = TRACE_BUDGET;
    tracer.options.cancel = watchdog_flag(watchdog);
    if (build.program && !(request->target.lab ? trace_solve : trace_kernel)(&tracer, error))
        return NULL;
    return was_cancelled(request->target.cancel, error) ? NULL : g_steal_pointer(&trace);
}
