#include "simt/sample.h"

#include "simt/machine/exec.h"

struct SimtSampler {
    Launch launch; /* first, so that the machine leads back here */
    Machine *machine;
    uint64_t warp_limit;
    guint n_findings; /* that the run had at the start */
    gsize n_printed;
};

/* Until something unknown is put in shared memory, the machine need not look at its states. */
static void on_unwritten_store(Observer *observer, G_GNUC_UNUSED const Instr *instr,
                               G_GNUC_UNUSED const Array *array, G_GNUC_UNUSED uint8_t state)
{
    observer->machine->trusts_states = false;
}

SimtSampler *simt_sampler_new(SimtRun *run, const SimtLaunch *launch, const Code *code)
{
    static const ObserverOps ops = { .unwritten_store = on_unwritten_store };
    SimtSampler *sampler = g_new0(SimtSampler, 1);
    sampler->launch = launch_of(run, *launch, CODE_KERNEL);
    sampler->launch.code = code ? code : sampler->launch.code;
    sampler->launch.grid_barrier = launch_grid_barrier(run, launch);
    sampler->n_findings = run->findings->len;
    sampler->n_printed = run->output->len;
    sampler->launch.index = run->n_launches - 1;
    sampler->machine = machine_new(&sampler->launch, true);
    machine_attach(sampler->machine, &ops, sizeof(Observer));
    sparse_start_journal(&run->pool);
    return sampler;
}

void simt_sampler_free(SimtSampler *sampler)
{
    sparse_end_journal(&sampler->launch.run->pool);
    machine_free(sampler->machine);
    g_free(sampler);
}

Machine *simt_sampler_machine(const SimtSampler *sampler)
{
    return sampler->machine;
}

static SimtBlockEnd run_warps(const SimtSampler *sampler)
{
    Machine *machine = sampler->machine;
    bool is_waiting = false;
    while (machine->live_warps && !machine->is_stopped && !machine->is_doomed) {
        const uint32_t ready = machine->live_warps & ~machine->blocked_warps;
        if (!ready)
            barrier_report_stuck(machine);
        bool has_run = !ready;
        EACH_ACTIVE_LANE (w, ready) {
            Warp *warp = &machine->warps[w];
            if (warp->clock >= sampler->warp_limit || machine->is_stopped || machine->is_doomed)
                continue;
            const uint64_t progress = machine->progress;
            machine_run_turn(machine, warp,
                             (uint32_t)MIN(sampler->warp_limit - warp->clock, TURN_FUEL));
            is_waiting = warp->n_polls > 0 && machine->progress == progress;
            has_run = true;
        }
        if (!has_run)
            return is_waiting ? SIMT_BLOCK_WAITING : SIMT_BLOCK_CUT;
    }
    return machine->is_stopped  ? SIMT_BLOCK_FAULTED
           : machine->is_doomed ? SIMT_BLOCK_LOST
                                : SIMT_BLOCK_FINISHED;
}

SimtBlockEnd simt_sampler_run(SimtSampler *sampler, uint64_t block, uint64_t warp_limit)
{
    Machine *machine = sampler->machine;
    SimtRun *run = machine->run;
    if (run->is_stopped)
        return SIMT_BLOCK_FAULTED;
    const int64_t fuel = run->fuel;
    run->fuel = INT64_MAX;
    machine->is_stopped = machine->is_doomed = false;
    machine->n_unannounced = 0;
    machine->trusts_states = true;
    machine_enter_block(machine, block);
    sampler->warp_limit = warp_limit;
    const SimtBlockEnd end = run_warps(sampler);
    for (Warp *warp = machine->warps; warp < machine->warps + sampler->launch.n_warps; warp++) {
        async_complete(machine, warp, UINT32_MAX);
        EACH_LANE (l)
            g_clear_pointer(&warp->stacks[l], g_array_unref);
    }
    run->fuel = fuel;
    return end;
}

void simt_sampler_cut(Machine *machine)
{
    ((SimtSampler *)(void *)machine->launch)->warp_limit = 0;
    for (uint32_t w = 0; w < machine->launch->n_warps; w++)
        machine->warps[w].turn_end = INT64_MAX;
}

void simt_sampler_undo(SimtSampler *sampler)
{
    SimtRun *run = sampler->launch.run;
    sparse_undo(&run->pool);
    g_ptr_array_set_size(run->findings, (gint)sampler->n_findings);
    g_string_truncate(run->output, sampler->n_printed);
    run->is_stopped &= !sampler->machine->is_stopped;
}

void simt_run_forget(SimtRun *run)
{
    for (guint i = 0; i < run->arrays->len; i++) {
        const Array *array = run->arrays->pdata[i];
        const bool is_literal = array && array->symbol && *array->symbol == '$';
        if (array && array->sparse && !array->is_read_only && !is_literal)
            sparse_forget(array->sparse);
    }
}

uint64_t simt_run_guesses(const SimtRun *run)
{
    return run->pool.n_guesses;
}

bool simt_run_launcher_is_lost(const SimtRun *run)
{
    return run->origins->len > 0;
}

struct SimtOverlay {
    SimtRun *run;
    GHashTable *data; /* an Array, to its dense bytes */
    guint n_findings;
    bool is_host_memory_touched;
};

static void fill_from_dense(const void *recipe, uint64_t offset, uint32_t size, void *bytes)
{
    memcpy(bytes, (const uint8_t *)recipe + offset, size);
}

SimtOverlay *simt_overlay_begin(SimtRun *run)
{
    static const SimtSampling guessing = { .guesses = true };
    SimtOverlay *overlay = g_new(SimtOverlay, 1);
    *overlay = (SimtOverlay){ run, g_hash_table_new(NULL, NULL), run->findings->len,
                              run->is_host_memory_touched };
    run->options.sampling = &guessing;
    run->pool.guesses = true;
    EACH_LIVE_ARRAY (array, run) {
        if (!array_is_writable(array))
            continue;
        g_autoptr(GBytes) dense = g_bytes_new_static(array->data, array->size);
        g_hash_table_insert(overlay->data, array, g_steal_pointer(&array->data));
        array->sparse = sparse_new(&run->pool, array->size);
        sparse_generate(
            array->sparse,
            &(SimtBuffer){ .fill = fill_from_dense, .recipe = dense, .element_size = 1 });
    }
    return overlay;
}

/* An array with no dense bytes is one that a sampled kernel allocated. */
static void end_overlay_of(SimtRun *run, Array *array, uint8_t *data)
{
    g_clear_pointer(&array->sparse, sparse_free);
    array->data = data;
    if (data)
        return;
    run->grid_barrier = array == run->grid_barrier ? NULL : run->grid_barrier;
    run_release(run, array);
}

void simt_overlay_end(SimtOverlay *overlay)
{
    SimtRun *run = overlay->run;
    for (Array *array = run->first_live, *next = NULL; array; array = next) {
        next = array->next_live;
        if (array->sparse)
            end_overlay_of(run, array, g_hash_table_lookup(overlay->data, array));
    }
    run->options.sampling = NULL;
    run->is_stopped = run->is_abandoned = false;
    run->is_host_memory_touched = overlay->is_host_memory_touched;
    g_ptr_array_set_size(run->findings, (gint)overlay->n_findings);
    g_hash_table_unref(overlay->data);
    g_free(overlay);
}

void simt_run_abandon(SimtRun *run)
{
    run->is_stopped = run->is_abandoned = true;
}
