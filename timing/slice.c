#include "timing/slice.h"

/* What is needed so far. A load that is needed makes the stores that it might read needed too. */
typedef struct {
    const Values *values;
    bool *needs_value, *keeps;
    bool needs_shared, needs_local;
    bool needs_unnamed;      /* global memory that is not reached through a parameter */
    uint32_t needs_pointers; /* as in ValueFacts */
    bool is_changed;
} Needs;

static bool is_generic(const Instr *instr, const Access *access)
{
    return !access->is_shared && !instr_has(instr, "global") && !instr_has(instr, "local") &&
           !instr_has(instr, "const");
}

static void need_values(Needs *needs, ValueList list)
{
    for (uint32_t i = 0; i < list.count; i++) {
        needs->is_changed |= !needs->needs_value[list.at[i]];
        needs->needs_value[list.at[i]] = true;
    }
}

static void need_memory(Needs *needs, uint32_t pc)
{
    const Instr *instr = &needs->values->instrs[pc];
    const Access *access = instr_access(needs->values->code, instr);
    needs->needs_local |= instr_has(instr, "local");
    if (!access || access->kind == ACCESS_WRITE || instr->op == OP_MBARRIER)
        return;
    const uint32_t pointers = values_first_read(needs->values, pc)->pointers;
    needs->needs_shared |= access->is_shared || is_generic(instr, access);
    needs->needs_local |= is_generic(instr, access);
    if (instr_has(instr, "global") || is_generic(instr, access)) {
        needs->needs_pointers |= pointers;
        needs->needs_unnamed |= !pointers;
    }
}

static bool may_feed_needed_load(const Needs *needs, uint32_t pc)
{
    const Instr *instr = &needs->values->instrs[pc];
    const Access *access = instr_access(needs->values->code, instr);
    if (instr->op >= OP_ASYNC_COPY && instr->op <= OP_ASYNC_WAIT)
        return needs->needs_shared;
    if (instr_is(instr, "st") && instr_has(instr, "local"))
        return needs->needs_local;
    if (!access || access->kind == ACCESS_READ)
        return false;
    if (access->is_shared ||
        (is_generic(instr, access) && (needs->needs_shared || needs->needs_local)))
        return needs->needs_shared || !access->is_shared;
    const uint32_t pointers = values_first_read(needs->values, pc)->pointers;
    return pointers ? pointers & needs->needs_pointers : needs->needs_unnamed;
}

static bool is_needed(const Needs *needs, uint32_t pc)
{
    const Instr *instr = &needs->values->instrs[pc];
    switch (instr->op) {
    case OP_UNSET:
    case OP_SLEEP:
    case OP_BARRIER:
    case OP_MBARRIER:
    case OP_WARP_SYNC:
    case OP_TRAP:
    case OP_UNSUPPORTED:
        return true;
    default:
        break;
    }
    const ValueList written = values_written(needs->values, pc);
    for (uint32_t i = 0; i < written.count; i++)
        if (needs->needs_value[written.at[i]])
            return true;
    return instr_ends_segment(instr) || may_feed_needed_load(needs, pc);
}

/* Recursion moves values between slots in ways that are not followed here. */
static bool is_recursive(const Values *values)
{
    for (uint32_t pc = 0; pc < values->n_instrs; pc++)
        if (values->instrs[pc].op == OP_RECURSE)
            return true;
    return false;
}

static bool *find_needed(const Values *values)
{
    g_autofree bool *needs_value = g_new0(bool, values->n_values);
    Needs needs = { values, needs_value, g_new0(bool, values->n_instrs), .is_changed = true };
    const bool keeps_all = is_recursive(values);
    while (needs.is_changed) {
        needs.is_changed = false;
        for (uint32_t pc = values->n_instrs; pc-- > 0;) {
            need_values(&needs, values_addresses(values, pc));
            if (needs.keeps[pc] || !(keeps_all || is_needed(&needs, pc)))
                continue;
            needs.keeps[pc] = needs.is_changed = true;
            need_values(&needs, values_operands(values, pc));
            need_memory(&needs, pc);
        }
    }
    return needs.keeps;
}

bool slice_needs_data(const Values *values)
{
    for (uint32_t pc = 0; pc < values->n_instrs; pc++)
        if ((values->instrs[pc].op == OP_BRANCH || values_addresses(values, pc).count) &&
            values_first_read(values, pc)->sources & FROM_DATA)
            return true;
    return false;
}

static void add_marker(GArray *instrs, MarkerKind kind, uint32_t detail)
{
    const Instr marker = { .op = OP_LINE, .flags = kind, .detail = detail };
    g_array_append_val(instrs, marker);
}

static void add_markers(GArray *instrs, const Lowered *lowered, uint32_t pc)
{
    if (lowered_region(lowered, lowered->region_at[pc])->first == pc)
        add_marker(instrs, MARKS_REGION, lowered->region_at[pc]);
    for (uint32_t site = lowered->first_site[pc];
         site < lowered->sites->len && lowered_site(lowered, site)->pc == pc; site++)
        add_marker(instrs, MARKS_SITE, site);
}

static void end_wait(Instr *branch)
{
    branch->target = branch->flags & BRANCH_TAKEN_LEAVES_LOOP ? branch->target : branch->other;
    branch->other = branch->target;
}

static void move_jumps(GArray *instrs, const uint32_t *moved_to)
{
    for (guint pc = 0; pc < instrs->len; pc++) {
        Instr *instr = &g_array_index(instrs, Instr, pc);
        uint32_t *const jumps[] = { &instr->target, &instr->other, &instr->join };
        for (size_t i = 0; instr_ends_segment(instr) && i < G_N_ELEMENTS(jumps); i++)
            *jumps[i] = *jumps[i] == NO_PC ? NO_PC : moved_to[*jumps[i]];
    }
}

Slice *slice_new(const Lowered *lowered, bool ends_waits)
{
    const Values *values = lowered->values;
    g_autofree bool *keeps = find_needed(values);
    g_autofree uint32_t *moved_to = g_new0(uint32_t, values->n_instrs + 1);
    GArray *instrs = g_array_new(FALSE, FALSE, sizeof(Instr));
    Slice *slice = g_new0(Slice, 1);
    slice->origins =
        g_new0(uint32_t, values->n_instrs + lowered->regions->len + lowered->sites->len);
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        Instr instr = values->instrs[pc];
        moved_to[pc] = instrs->len;
        add_markers(instrs, lowered, pc);
        if (ends_waits && branch_leaves_loop(&instr) &&
            values_first_read(values, pc)->sources & FROM_POLL)
            end_wait(&instr);
        if (keeps[pc])
            g_array_append_val(instrs, instr);
        for (uint32_t at = moved_to[pc]; at < instrs->len; at++)
            slice->origins[at] = pc;
    }
    move_jumps(instrs, moved_to);
    slice->reads_data = slice_needs_data(values);
    slice->code = *values->code;
    slice->code.instrs = instrs;
    slice->code.accesses = g_array_copy(values->code->accesses);
    for (guint i = 0; i < slice->code.accesses->len; i++)
        g_array_index(slice->code.accesses, Access, i).repeats = false;
    return slice;
}

void slice_free(Slice *slice)
{
    g_array_unref(slice->code.instrs);
    g_array_unref(slice->code.accesses);
    g_free(slice->origins);
    g_free(slice);
}
