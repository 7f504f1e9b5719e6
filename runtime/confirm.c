/* Makes a native program's launch, with the help of the kernel's -G build.
 *
 * Launches run from optimised code, which is quick and gives a GPU's very results. But the
 * optimiser both hides faults and invents them, and the -G build follows the source line by line.
 *
 * - It hides a variable that is never set, or a barrier that some threads skip. So before each of a
 *   kernel's first launches, as much of it as is quick runs from the -G build, and is taken back.
 * - It invents an overrun when it moves a load out of its guard. So a launch with a fault is taken
 *   back, and the -G build is searched for an error, from the block that had one. If there is none,
 *   that build's results stand, and the kernel runs from it from then on. If there is one, its
 *   findings are kept, since they name more of the source's variables. */
#include "runtime/state.h"
#include "simt/journal.h"
#include "simt/observers/observers.h"

enum { GLANCE_INSTRUCTIONS = 150000, MAX_GLANCES = 3 /* at one kernel */ };

/* What is known of a kernel's -G build. */
typedef struct {
    NativeKernel twin;
    bool uses_twin;
    uint32_t n_glances;
    uint32_t confirmed; /* a bit for each Verdict */
} Suspicion;

/* How much a run had found and printed before a launch. */
typedef struct {
    guint n_findings;
    gsize n_printed;
    guint n_origins;
} Progress;

static Progress progress_of(const SimtRun *run)
{
    return (Progress){ run->findings->len, run->output->len, run->origins->len };
}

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
    g_array_set_size(run->origins, before.n_origins);
    run->is_stopped = false;
}

/* A function has another address in each build, so an address in memory suits only one of them. */
static bool calls_through_pointers(NativeKernel kernel)
{
    const GArray *instrs = program_code(kernel.program, kernel.function, CODE_KERNEL)->instrs;
    for (guint i = 0; i < instrs->len; i++)
        if (g_array_index(instrs, Instr, i).op == OP_TRAP &&
            g_array_index(instrs, Instr, i).flags == TRAP_BAD_CALL)
            return true;
    return false;
}

static Suspicion *suspicion_of(Runtime *runtime, const NativeHooks *hooks, NativeKernel kernel)
{
    Suspicion *suspicion = g_hash_table_lookup(runtime->suspicions, kernel.function);
    if (!suspicion) {
        suspicion = g_new0(Suspicion, 1);
        suspicion->twin = hooks->debug_twin(kernel, hooks->data);
        if (suspicion->twin.function && calls_through_pointers(suspicion->twin))
            suspicion->twin = (NativeKernel){ 0 };
        g_hash_table_insert(runtime->suspicions, (gpointer)kernel.function, suspicion);
    }
    return suspicion;
}

/* The launch has been taken back. Returns whether the -G build has decided what it does. */
static bool search_twin(SimtRun *run, Suspicion *suspicion, SimtLaunch launch, Progress before)
{
    launch.is_search = true;
    run_kernel(run, suspicion->twin, launch, before);
    const uint32_t kinds = error_kinds(run, before);
    suspicion->uses_twin = kinds == 0;
    if (kinds && !needs_confirming(kinds)) {
        /* It could not be run, or has a fault of a sort that says nothing of the first. */
        g_ptr_array_set_size(run->findings, (gint)before.n_findings);
    } else {
        suspicion->confirmed |= kinds;
        if (kinds == 0 || run->is_stopped)
            return true;
    }
    take_back(run, before);
    return false;
}

/* The launch has been run from the code of `ran`. It added an error, or the -G build has shown one.
 * The search is to start at `suspect`'s first block. */
static void look_again(Runtime *runtime, const NativeHooks *hooks, guint entry, NativeKernel ran,
                       const SimtLaunch *suspect, Progress before)
{
    SimtRun *run = runtime->device;
    const NativeKernel kernel = { run->program, suspect->kernel };
    const uint32_t kinds = error_kinds(run, before);
    const bool is_for_twin = !ran.program->module->is_debug && (!kinds || needs_confirming(kinds));
    Suspicion *suspicion = is_for_twin ? suspicion_of(runtime, hooks, kernel) : NULL;
    const bool has_twin = suspicion && suspicion->twin.function;
    if (!has_twin && !hooks->on_launch)
        return;
    take_back(run, before);
    g_ptr_array_set_size(run->findings, (gint)before.n_findings);
    if (hooks->on_launch)
        hooks->on_launch(entry, kernel, suspect, hooks->data);
    if (has_twin && search_twin(run, suspicion, *suspect, before))
        return;
    const Progress searched = progress_of(run);
    run_kernel(run, ran, *suspect, searched);
    drop_findings(run, searched, has_twin ? suspicion->confirmed : 0);
}

/* Returns whether the -G build has a fault in the blocks from `search`'s first on. */
static bool glance(Runtime *runtime, const NativeHooks *hooks, SimtLaunch search)
{
    SimtRun *run = runtime->device;
    Suspicion *suspicion =
        suspicion_of(runtime, hooks, (NativeKernel){ run->program, search.kernel });
    if (!suspicion->twin.function || suspicion->uses_twin || suspicion->n_glances++ >= MAX_GLANCES)
        return false;
    search.is_search = true;
    search.footprint = NULL;
    const Progress before = progress_of(run);
    const int64_t fuel = run->fuel;
    run->fuel = GLANCE_INSTRUCTIONS;
    run_kernel(run, suspicion->twin, search, before);
    run->fuel = fuel;
    const bool has_fault = needs_confirming(error_kinds(run, before) & ~suspicion->confirmed);
    const bool is_whole = !run->is_stopped;
    g_ptr_array_set_size(run->findings, (gint)before.n_findings);
    /* Such a value is an error only if it comes to be used, which a short launch is left to show.
     */
    if (!has_fault && origins_has_stored_variable(run, before.n_origins, !is_whole))
        suspicion->uses_twin = is_whole;
    take_back(run, before);
    return has_fault;
}

/* A library's kernels start in its own files. */
static bool is_worth_a_glance(const Runtime *runtime, guint entry, const SimtFunction *kernel)
{
    const LedgerEntry *made = runtime_ledger(runtime)->pdata[entry];
    return made->count == 0 && !runtime->device->program->module->is_debug &&
           kernel->n_instructions > 0 && kernel->instructions[0].line > 0;
}

LaunchResult confirmed_launch(Runtime *runtime, const NativeHooks *hooks, guint entry,
                              const SimtLaunch *launch)
{
    SimtRun *run = runtime->device;
    const Progress start = progress_of(run);
    /* The last block comes first, since that is where a grid meets the end of its data. */
    SimtLaunch suspect = *launch;
    suspect.first_block = dim3_volume(launch->grid) - 1;
    const bool has_hidden_fault =
        is_worth_a_glance(runtime, entry, launch->kernel) && glance(runtime, hooks, suspect);
    const Progress before = progress_of(run);
    const Suspicion *suspicion = g_hash_table_lookup(runtime->suspicions, launch->kernel);
    const bool uses_twin = suspicion && suspicion->uses_twin;
    const NativeKernel kernel =
        uses_twin ? suspicion->twin : (NativeKernel){ run->program, launch->kernel };
    run_kernel(run, kernel, *launch, before);
    drop_findings(run, before, suspicion ? suspicion->confirmed : 0);
    LaunchResult result = { simt_run_counters(run),
                            .is_comparable = !uses_twin && !run->is_stopped };
    const bool has_error = error_kinds(run, before) != 0;
    suspect.first_block = has_error ? run->first_faulty_block : suspect.first_block;
    if ((has_error || has_hidden_fault) &&
        !(run->options.cancel && g_atomic_int_get(run->options.cancel)))
        look_again(runtime, hooks, entry, kernel, &suspect, before);
    result.has_fault = error_kinds(run, start) != 0;
    return result;
}
