/* Cuts decoded code into regions. A region runs on past a short branch, as the assembler issues
 * both its sides under a predicate, and ends at any other. */
#include "timing/nodes.h"

/* The most PTX instructions that a branch may pass over, and still become a predicate. */
enum { MAX_PREDICATED = 12 };

/* The lowest and the highest instruction that jumps to one. */
typedef struct {
    uint32_t lowest, highest;
} JumpSources;

static uint32_t jump_targets(const Instr *instr, uint32_t targets[2])
{
    targets[0] = instr->target;
    targets[1] = instr->other;
    return instr->op == OP_BRANCH ? 2 : instr->op == OP_JUMP;
}

static JumpSources *find_jump_sources(const Values *values)
{
    JumpSources *sources = g_new0(JumpSources, values->n_instrs + 1);
    for (uint32_t pc = 0; pc <= values->n_instrs; pc++)
        sources[pc].lowest = NO_PC;
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        uint32_t targets[2];
        for (uint32_t i = jump_targets(&values->instrs[pc], targets); i-- > 0;) {
            JumpSources *to = &sources[MIN(targets[i], values->n_instrs)];
            *to = (JumpSources){ MIN(to->lowest, pc), MAX(to->highest, pc) };
        }
    }
    return sources;
}

static bool comes_from(JumpSources sources, uint32_t first, uint32_t last)
{
    return sources.lowest >= first && sources.highest <= last;
}

static bool leads_to_exit(const Values *values, uint32_t pc)
{
    while (pc < values->n_instrs && values->instrs[pc].op == OP_JUMP &&
           values->instrs[pc].target > pc)
        pc = values->instrs[pc].target;
    return pc >= values->n_instrs || values->instrs[pc].op == OP_EXIT;
}

static bool can_be_predicated(const Instr *instr)
{
    if (instr->op == OP_ALU)
        return !instr_is(instr, "div") && !instr_is(instr, "rem") &&
               !((instr_is(instr, "sqrt") || instr_is(instr, "rcp")) && instr_has(instr, "rn"));
    return instr->op < OP_EXIT || instr->op == OP_POLL || instr->op == OP_ATOMIC ||
           instr->op == OP_ASYNC_COPY;
}

/* Whether all from the branch at `pc` to its join is one short stretch, entered only there. */
static bool is_short_branch(const Values *values, const JumpSources *sources, uint32_t pc)
{
    const uint32_t join = values->instrs[pc].join;
    if (join == NO_PC || join <= pc || leads_to_exit(values, join))
        return false;
    uint32_t count = 0;
    for (uint32_t at = pc; at < join; at++) {
        const Instr *instr = &values->instrs[at];
        uint32_t targets[2];
        for (uint32_t i = jump_targets(instr, targets); i-- > 0;)
            if (targets[i] <= at || targets[i] > join)
                return false;
        if (at == pc)
            continue;
        count += instr->op != OP_MOVE && instr->op != OP_JUMP && instr->ptx != instr[-1].ptx;
        if (count > MAX_PREDICATED || !can_be_predicated(instr) || !comes_from(sources[at], pc, at))
            return false;
    }
    return true;
}

/* The last instruction of the region that starts at `first`. */
static uint32_t region_end(const Values *values, const JumpSources *sources, uint32_t first)
{
    for (uint32_t pc = first;; pc++) {
        const Instr *instr = &values->instrs[pc];
        if (pc + 1 == values->n_instrs)
            return pc;
        if (!instr_ends_segment(instr))
            continue;
        if (instr->op == OP_BRANCH && is_short_branch(values, sources, pc))
            pc = instr->join - 1;
        else if (instr->op != OP_JUMP || instr->target != pc + 1)
            return pc;
        if (!comes_from(sources[pc + 1], first, pc))
            return pc;
    }
}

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
    g_autofree JumpSources *sources = find_jump_sources(values);
    for (uint32_t pc = 0; pc < values->n_instrs;) {
        const CodeRegion region = { .first = pc,
                                    .last = region_end(values, sources, pc),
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
