#include "simt/checks/unwritten.h"

#include <string.h>

/* Where an unwritten value was first read. */
typedef struct {
    uint32_t line, output_line;
    const char *array_name; /* NULL for a variable in a register */
    const char *what;       /* "thread 3 of block 0 reads a[3], which was never written" */
    const char *advice;
    bool deserves_warning;
} UnwrittenOrigin;

GArray *origins_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(UnwrittenOrigin));
}

static UnwrittenOrigin *origin_of(const SimtRun *run, uint8_t state)
{
    return &g_array_index(run->origins, UnwrittenOrigin, state - STATE_FIRST_ORIGIN);
}

/* STATE_WRITTEN if there is none yet. Once the states run out, the last one stands for the rest. */
static uint8_t find_origin(const SimtRun *run, uint32_t line, const char *array_name)
{
    for (guint i = 0; i < run->origins->len; i++) {
        const UnwrittenOrigin *origin = &g_array_index(run->origins, UnwrittenOrigin, i);
        if ((origin->line == line && origin->array_name == array_name) ||
            STATE_FIRST_ORIGIN + i == STATE_COUNT - 1)
            return (uint8_t)(STATE_FIRST_ORIGIN + i);
    }
    return STATE_WRITTEN;
}

static uint8_t add_origin(SimtRun *run, UnwrittenOrigin origin, char *what)
{
    origin.what = g_string_chunk_insert(run->strings, what);
    g_free(what);
    return (uint8_t)(STATE_FIRST_ORIGIN + g_array_append_val(run->origins, origin)->len - 1);
}

static const char *advice_for(const Array *array)
{
    if (array->is_output)
        return "The output arrives unwritten, not as zeros. Sum in a variable and store it with =, "
               "or clear the output first.";
    if (array->space == SPACE_SHARED)
        return "Shared memory starts with whatever was there. Write every element that is read: "
               "store 0 where the tile overhangs the data.";
    if (array->space == SPACE_LOCAL)
        return "Local arrays do not start as zeros. Declare it with = {}, or __shared__ if other "
               "threads are meant to fill it.";
    return "Newly allocated memory is not cleared. Write it, or cudaMemset it, before reading it.";
}

uint8_t unwritten_memory_state(Machine *machine, const Warp *warp, const Instr *instr,
                               uint32_t lane, const Array *array, uint32_t offset)
{
    if (!machine->is_careful)
        return STATE_NEVER_WRITTEN;
    const uint8_t known = find_origin(machine->run, instr->line, array->source.name);
    if (known)
        return known;
    const uint32_t size = instr->op == OP_LOAD || instr->op == OP_ATOMIC
                              ? machine->accesses[instr->detail].element_size
                              : 4;
    g_autofree char *who = machine_describe_lane(machine, warp, lane);
    g_autofree char *element = array_describe_element(array, offset, size);
    const UnwrittenOrigin origin = {
        .line = instr->line,
        .array_name = array->source.name,
        .advice = advice_for(array),
        .deserves_warning = array->space != SPACE_LOCAL && array->space != SPACE_HOST,
    };
    return add_origin(machine->run, origin,
                      g_strdup_printf("%s reads %s, which was never written", who, element));
}

static const char *variable_name(const Instr *instr)
{
    const PtxInstruction *ptx = instr->ptx;
    const bool is_sum =
        ptx && ptx->n_operands > 0 && ptx->operands[0].variable && instr->op == OP_ALU;
    return is_sum ? ptx->operands[0].variable->source.name : NULL;
}

uint8_t unwritten_register_state(Machine *machine, const Warp *warp, const Instr *instr, Slot slot,
                                 uint32_t lane)
{
    const uint8_t state = warp_state(warp, slot, lane);
    if (state != STATE_NEVER_WRITTEN || !machine->is_careful)
        return state;
    const uint8_t known = find_origin(machine->run, instr->line, NULL);
    if (known)
        return known;
    const char *name = variable_name(instr);
    g_autofree char *who = machine_describe_lane(machine, warp, lane);
    const UnwrittenOrigin origin = {
        .line = instr->line,
        .advice =
            instr->op == OP_MATRIX
                ? "Fragments do not start at zero. Call fill_fragment on the accumulator first."
                : "Variables do not start at zero. Give it a value where it is declared: float sum "
                  "= 0.0f;",
    };
    return add_origin(
        machine->run, origin,
        name ? g_strdup_printf("%s computes %s from a variable that was never set", who, name)
             : g_strdup_printf("%s uses a variable that was never set", who));
}

uint8_t unwritten_absent_lane_state(Machine *machine, const Warp *warp, const Instr *instr,
                                    uint32_t lane, uint32_t absent)
{
    static const char shuffle[] = "shuffle";
    const uint8_t known =
        machine->is_careful ? find_origin(machine->run, instr->line, shuffle) : STATE_NEVER_WRITTEN;
    if (known)
        return known;
    g_autofree char *who = machine_describe_lane(machine, warp, lane);
    const UnwrittenOrigin origin = {
        .line = instr->line,
        .array_name = shuffle,
        .advice = "Keep the whole warp in the shuffle: give lanes past the end a 0 instead of "
                  "letting them leave.",
    };
    return add_origin(
        machine->run, origin,
        g_strdup_printf("%s shuffles a value from lane %u, which takes no part", who, absent));
}

/* The lanes in which a written operand alone decides an and, or an or. */
static uint32_t deciding_lanes(const Warp *warp, const Instr *instr, Slot slot)
{
    const uint32_t decisive = instr->spread == SPREAD_AND ? 0 : UINT32_MAX;
    uint32_t lanes = 0;
    EACH_LANE (l)
        lanes |= (uint32_t)(warp->reg[slot].lane[l] == decisive) << l;
    return lanes & ~warp->unset[slot];
}

uint32_t unwritten_spread(Machine *machine, Warp *warp, const Instr *instr)
{
    const Slot sources[] = { instr->a, instr->b, instr->c, instr->e };
    uint32_t unsets[G_N_ELEMENTS(sources)];
    uint32_t unset = 0;
    for (uint32_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const Slot high = sources[i] + (instr->wide >> i & 1);
        for (Slot slot = sources[i]; slot <= high; slot++)
            EACH_ACTIVE_LANE (l, warp->unset[slot] & warp->paths.mask)
                warp->reg[slot].lane[l] = UINT32_MAX;
        unsets[i] = warp->unset[sources[i]] & warp->unset[high] & warp->paths.mask;
        unset |= unsets[i];
    }
    if (instr->spread == SPREAD_BOTH)
        unset = unsets[0] & unsets[1];
    else if (instr->spread != SPREAD_ANY)
        unset &= ~(deciding_lanes(warp, instr, instr->a) | deciding_lanes(warp, instr, instr->b));
    for (uint32_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (unsets[i] & unset) {
            const uint8_t state = unwritten_register_state(machine, warp, instr, sources[i],
                                                           first_lane(unsets[i] & unset));
            memset(&warp->origin[instr->d], state, instr->words);
            break;
        }
    }
    return unset;
}

static void report(SimtRun *run, const UnwrittenOrigin *origin, uint32_t line,
                   const char *consequence)
{
    const bool is_same_line = line == origin->line;
    g_autofree char *subject =
        is_same_line ? g_strdup("That value") : g_strdup_printf("On line %u that value", line);
    run_report(run, VERDICT_UNINITIALISED_READ, SEVERITY_ERROR, origin->line,
               is_same_line ? 0 : line, origin->advice, "On line %u, %s. %s %s.", origin->line,
               origin->what, subject, consequence);
}

bool unwritten_use(Machine *machine, Warp *warp, const Instr *instr, Slot slot, uint32_t lanes,
                   const char *use)
{
    const uint32_t unset = warp->unset[slot] & lanes;
    if (unset && machine_needs_care(machine)) {
        const uint8_t state =
            unwritten_register_state(machine, warp, instr, slot, first_lane(unset));
        report(machine->run, origin_of(machine->run, state), instr->line, use);
        machine_drop_warp(machine, warp);
    }
    return unset;
}

void unwritten_note_output(SimtRun *run, uint8_t state, uint32_t line)
{
    if (state >= STATE_FIRST_ORIGIN && !origin_of(run, state)->output_line)
        origin_of(run, state)->output_line = line;
}

static bool check_output(SimtRun *run, const Array *array)
{
    for (uint32_t i = 0; i < array->size; i++) {
        if (array->state[i] < STATE_FIRST_ORIGIN)
            continue;
        const UnwrittenOrigin *origin = origin_of(run, array->state[i]);
        g_autofree char *element = array_describe_element(array, i, 1);
        g_autofree char *consequence = g_strdup_printf("reaches the output, first at %s", element);
        report(run, origin, origin->output_line, consequence);
        return false;
    }
    return true;
}

void unwritten_conclude(SimtRun *run)
{
    bool is_harmless = true;
    if (run->is_stopped || run->origins->len == 0)
        return;
    for (guint i = 0; i < run->arrays->len; i++) {
        const Array *array = run->arrays->pdata[i];
        if (array && array->is_output && array->state)
            is_harmless &= check_output(run, array);
    }
    for (guint i = 0; is_harmless && i < run->origins->len; i++) {
        const UnwrittenOrigin *origin = &g_array_index(run->origins, UnwrittenOrigin, i);
        if (origin->deserves_warning)
            run_report(run, VERDICT_UNINITIALISED_READ, SEVERITY_WARNING, origin->line, 0,
                       origin->advice, "On line %u, %s. Nothing computed from it is kept.",
                       origin->line, origin->what);
    }
}
