#include "simt/counters.h"

#include "simt/run.h"

void counts_init(Counts *counts, const Code *code)
{
    counts->segments = g_new0(SegmentCount, code->n_segments);
    counts->accesses = g_new0(AccessCount, code->accesses->len + 1);
}

void counts_clear(Counts *counts)
{
    g_free(counts->segments);
    g_free(counts->accesses);
}

static void add_tally(SimtCounters *line, const Tally *tally, const SegmentCount *count)
{
    line->warp_instructions += count->runs * tally->instructions;
    line->thread_instructions += count->lanes * tally->instructions;
    line->multiply_adds += count->lanes * tally->multiply_adds;
    line->matrix_multiply_adds += count->runs * tally->matrix_multiply_adds;
    line->barriers += count->runs * tally->barriers;
}

static void add_load(SimtCounters *line, const AccessCount *count, bool is_wide)
{
    line->global_load_requests += count->global.requests;
    line->global_load_bytes += count->global.bytes;
    line->global_load_sectors += count->global.cost;
    line->global_wide_load_bytes += is_wide ? count->global.bytes : 0;
    line->shared_load_requests += count->shared.requests;
    line->shared_load_bytes += count->shared.bytes;
    line->shared_load_wavefronts += count->shared.cost;
    line->shared_load_conflicts += count->shared.conflicts;
}

static void add_store(SimtCounters *line, const AccessCount *count)
{
    line->global_store_requests += count->global.requests;
    line->global_store_bytes += count->global.bytes;
    line->global_store_sectors += count->global.cost;
    line->shared_store_requests += count->shared.requests;
    line->shared_store_bytes += count->shared.bytes;
    line->shared_store_wavefronts += count->shared.cost;
    line->shared_store_conflicts += count->shared.conflicts;
}

uint64_t counts_instructions(const Counts *counts, const Code *code)
{
    uint64_t total = 0;
    for (guint i = 0; i < code->tallies->len; i++) {
        const Tally *tally = &g_array_index(code->tallies, Tally, i);
        total += counts->segments[tally->segment].runs * tally->instructions;
    }
    return total;
}

void counts_add_to_run(const Counts *counts, const Code *code, SimtRun *run)
{
    g_array_set_size(run->lines, MAX(MAX(run->lines->len, code->n_lines), 1));
    SimtCounters *lines = &g_array_index(run->lines, SimtCounters, 0);
    lines[0].grid_blocks += counts->blocks;
    lines[0].overlapped_multiply_adds += counts->overlapped_multiply_adds;
    for (guint i = 0; i < code->tallies->len; i++) {
        const Tally *tally = &g_array_index(code->tallies, Tally, i);
        add_tally(&lines[tally->line], tally, &counts->segments[tally->segment]);
    }
    for (guint i = 0; i < code->accesses->len; i++) {
        const Access *access = &g_array_index(code->accesses, Access, i);
        lines[access->line].atomics += counts->accesses[i].atomics;
        if (access->is_store)
            add_store(&lines[access->line], &counts->accesses[i]);
        else
            add_load(&lines[access->line], &counts->accesses[i], access->size >= 16);
    }
    for (guint i = 0; i < code->instrs->len; i++) {
        const Instr *instr = &g_array_index(code->instrs, Instr, i);
        if (instr->op == OP_BRANCH && instr->flags & BRANCH_IN_SOURCE) {
            lines[instr->line].branches += counts->segments[instr->detail].runs;
            lines[instr->line].divergent_branches += counts->segments[instr->detail].divergent;
        }
    }
}

const SimtCounters *simt_run_line_counters(const SimtRun *run, uint32_t *n_lines)
{
    *n_lines = run->lines->len;
    return (const SimtCounters *)(void *)run->lines->data;
}

uint64_t simt_run_launcher_instructions(const SimtRun *run)
{
    return run->launcher_instructions;
}

SimtCounters simt_run_counters(const SimtRun *run)
{
    SimtCounters total = { 0 };
    for (guint i = 0; i < run->lines->len; i++) {
        const SimtCounters *line = &g_array_index(run->lines, SimtCounters, i);
#define ADD(name) total.name += line->name;
        SIMT_COUNTERS(ADD)
    }
    return total;
}
