/* Makes a native program's launch, and checks any fault in it against the kernel's -G build.
 *
 * The optimiser can invent a fault, for example by moving a load out of its guard. So the launch is
 * taken back, and the -G build is searched for an error, from the block that had one. If there is
 * none, that build's results stand, and the kernel runs from it from then on. If there is one, its
 * findings are kept, since they name more of the source's variables. */
#include "runtime/state.h"
#include "simt/journal.h"

/* What is known of a kernel whose optimised code has shown a fault. */
typedef struct {
    NativeKernel twin;
    bool uses_twin;
    uint32_t confirmed; /* a bit for each Verdict */
} Suspicion;

/* How much a run had found and printed before a launch. */
typedef struct {
    guint n_findings;
    gsize n_printed;
} Progress;

static Finding *finding_at(const SimtRun *run, guint index)
{
    return run->findings->pdata[index];
}

/* A bit for the kind of each error that the launch has added. */
static uint32_t error_kinds(const SimtRun *run, Progress before)
{
    uint32_t kinds = 0;
    for (guint i = before.n_findings; i < run->findings->len; i++)
        if (finding_at(run, i)->severity == SEVERITY_ERROR)
            kinds |= 1U << finding_at(run, i)->kind;
    return kinds;
}

static bool needs_confirming(uint32_t kinds)
{
    for (Verdict kind = 0; kind < VERDICT_COUNT; kind++)
        if (kinds >> kind & 1 && verdict_needs_confirming(kind))
            return true;
    return false;
}

/* Drops the launch's findings of these kinds, except the one that stopped it. */
static void drop_findings(SimtRun *run, Progress before, uint32_t kinds)
{
    for (guint i = run->findings->len; i-- > before.n_findings;)
        if (kinds >> finding_at(run, i)->kind & 1 &&
            !(run->is_stopped && i + 1 == run->findings->len))
            g_ptr_array_remove_index(run->findings, i);
}

/* A finding with no line is in a library's code, such as Thrust's. Those kernels rely on the
 * lockstep of warps and on ordering by hand, so only what stops them is held against the program,
 * on the line of the launch. */
static void place_library_findings(SimtRun *run, Progress before, const SimtLaunch *launch)
{
    for (guint i = run->findings->len; i-- > before.n_findings;) {
        Finding *finding = finding_at(run, i);
        if (!finding->line && !finding->other_line && finding->kind == VERDICT_RACE)
            g_ptr_array_remove_index(run->findings, i);
        else if (!finding->line)
            finding->line = launch->line;
    }
}

static void run_kernel(SimtRun *run, NativeKernel kernel, SimtLaunch launch, Progress before)
{
    SimtProgram *usual = run->program;
    run->program = kernel.program;
    launch.kernel = kernel.function;
    simt_run_launch(run, &launch);
    run->program = usual;
    place_library_findings(run, before, &launch);
}

static void take_back(SimtRun *run, Progress before)
{
    journal_undo(run);
    g_string_truncate(run->output, before.n_printed);
    run->is_stopped = false;
}

static Suspicion *suspicion_of(Runtime *runtime, const NativeHooks *hooks, NativeKernel kernel)
{
    Suspicion *suspicion = g_hash_table_lookup(runtime->suspicions, kernel.function);
    if (!suspicion) {
        suspicion = g_new0(Suspicion, 1);
        suspicion->twin = hooks->debug_twin(kernel, hooks->data);
        g_hash_table_insert(runtime->suspicions, (gpointer)kernel.function, suspicion);
    }
    return suspicion;
}

/* The launch has been taken back. Returns whether the -G build has decided what it does. */
static bool search_twin(SimtRun *run, Suspicion *suspicion, SimtLaunch launch, Progress before)
{
    launch.is_search = true;
    launch.first_block = run->first_faulty_block;
    run_kernel(run, suspicion->twin, launch, before);
    const uint32_t kinds = error_kinds(run, before);
    suspicion->uses_twin = kinds == 0;
    if (kinds && !needs_confirming(kinds)) {
        /* It could not be run, as happens when a kernel is given a function's address. */
        g_ptr_array_set_size(run->findings, (gint)before.n_findings);
    } else {
        suspicion->confirmed |= kinds;
        if (kinds == 0 || run->is_stopped)
            return true;
    }
    take_back(run, before);
    return false;
}

/* The launch, run from the code of `ran`, has added an error. */
static void look_again(Runtime *runtime, const NativeHooks *hooks, guint entry, NativeKernel ran,
                       const SimtLaunch *launch, Progress before)
{
    SimtRun *run = runtime->device;
    const NativeKernel kernel = { run->program, launch->kernel };
    const bool may_be_invented =
        !ran.program->module->is_debug && needs_confirming(error_kinds(run, before));
    Suspicion *suspicion = may_be_invented ? suspicion_of(runtime, hooks, kernel) : NULL;
    const bool has_twin = suspicion && suspicion->twin.function;
    if (!has_twin && !hooks->on_launch)
        return;
    take_back(run, before);
    g_ptr_array_set_size(run->findings, (gint)before.n_findings);
    if (hooks->on_launch)
        hooks->on_launch(entry, kernel, launch, hooks->data);
    if (has_twin && search_twin(run, suspicion, *launch, before))
        return;
    const Progress searched = { run->findings->len, before.n_printed };
    run_kernel(run, ran, *launch, searched);
    drop_findings(run, searched, has_twin ? suspicion->confirmed : 0);
}

LaunchResult confirmed_launch(Runtime *runtime, const NativeHooks *hooks, guint entry,
                              const SimtLaunch *launch)
{
    SimtRun *run = runtime->device;
    const Progress before = { run->findings->len, run->output->len };
    const Suspicion *suspicion = g_hash_table_lookup(runtime->suspicions, launch->kernel);
    const bool uses_twin = suspicion && suspicion->uses_twin;
    const NativeKernel kernel =
        uses_twin ? suspicion->twin : (NativeKernel){ run->program, launch->kernel };
    run_kernel(run, kernel, *launch, before);
    drop_findings(run, before, suspicion ? suspicion->confirmed : 0);
    LaunchResult result = { simt_run_counters(run),
                            .is_comparable = !uses_twin && !run->is_stopped };
    if (error_kinds(run, before) && !(run->options.cancel && g_atomic_int_get(run->options.cancel)))
        look_again(runtime, hooks, entry, kernel, launch, before);
    result.has_fault = error_kinds(run, before) != 0;
    return result;
}
