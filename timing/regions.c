/* Lists the regions of decoded code, and finds the loops among them. */
#include "simt/decode/regions.h"
#include "timing/nodes.h"

/* A loop is the regions from the target of a backward jump to the jump. Where two overlap, the
 * earlier grows to hold the later. */
static void find_loops(Lowered *lowered, const JumpSources *sources)
{
    for (uint32_t r = lowered->regions->len; r-- > 0;) {
        CodeRegion *region = lowered_region(lowered, r);
        const JumpSources into = sources[region->first];
        if (into.lowest == NO_PC || into.highest < region->first)
            continue;
        region->loop_end = lowered->region_at[into.highest];
        for (uint32_t inner = r + 1; inner <= region->loop_end; inner++) {
            const uint32_t end = lowered_region(lowered, inner)->loop_end;
            region->loop_end = end == NO_REGION ? region->loop_end : MAX(region->loop_end, end);
        }
    }
}

void regions_find(Lowered *lowered)
{
    const Values *values = lowered->values;
    g_autofree JumpSources *sources = jump_sources_find(values->code);
    for (uint32_t pc = 0; pc < values->n_instrs;) {
        const CodeRegion region = { .first = pc,
                                    .last = region_end(values->code, sources, pc),
                                    .loop_end = NO_REGION,
                                    .unrolled = NO_REGION,
                                    .original = lowered->regions->len };
        while (pc <= region.last)
            lowered->region_at[pc++] = region.original;
        g_array_append_val(lowered->regions, region);
    }
    find_loops(lowered, sources);
}

/* Whether the region writes the value; and if so, `is_counter` says whether by adding a constant.
 */
static bool is_written_in(const Values *values, const CodeRegion *region, uint32_t value,
                          bool *is_counter)
{
    for (uint32_t pc = region->first; pc <= region->last; pc++) {
        const ValueList written = values_written(values, pc);
        const ValueList read = values_operands(values, pc);
        if (written.count == 0 || written.at[0] != value)
            continue;
        *is_counter = instr_is(&values->instrs[pc], "add") && read.at[0] == value &&
                      values->facts[read.at[read.count - 1]].is_constant;
        return true;
    }
    return false;
}

bool region_is_counted_loop(const Lowered *lowered, const CodeRegion *region)
{
    const Values *values = lowered->values;
    if (region->loop_end != region->original || values->instrs[region->last].op != OP_BRANCH)
        return false;
    for (uint32_t pc = region->first; pc < region->last; pc++) {
        const Instr *instr = &values->instrs[pc];
        if (instr->op > OP_STORE || instr->ptx->forbids_unrolling)
            return false;
    }
    const uint32_t test = values_first_read(values, region->last)->definition;
    const ValueList compared = values_operands(values, test);
    uint32_t n_counters = 0;
    for (uint32_t i = 0; i < compared.count; i++) {
        bool is_counter = false;
        if (is_written_in(values, region, compared.at[i], &is_counter) && !is_counter)
            return false;
        n_counters += is_counter;
    }
    return instr_is(&values->instrs[test], "setp") && n_counters == 1;
}
