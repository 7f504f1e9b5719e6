/* Remembers where each unwritten value was first read, and reports those that come to matter: in
 * the output, an address or a branch. The value's state is the number of its origin. */
#include "simt/observers/observers.h"

#include "simt/repeats.h"

/* Where an unwritten value was first read. */
typedef struct {
    uint32_t line, output_line;
    const char *array_name; /* NULL for a variable in a register */
    const char *what;       /* "thread 3 of block 0 reads a[3], which was never written" */
    const char *advice;
    FindingFacts facts;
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

/* The state of the origin on this line and in this array, or STATE_WRITTEN if there is none yet.
 * Once the states run out, the last one stands for the rest. */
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

/* The variable that an instruction computes, if the source names it. */
static const char *variable_name(const Instr *instr)
{
    const PtxInstruction *ptx = instr->ptx;
    const bool is_sum =
        ptx && ptx->n_operands > 0 && ptx->operands[0].variable && instr->op == OP_ALU;
    return is_sum ? ptx->operands[0].variable->source.name : NULL;
}

/* Gives an origin its advice, and returns its `what`. */
static char *describe(const Machine *machine, const UnwrittenRead *read, UnwrittenOrigin *origin)
{
    const Instr *instr = read->instr;
    g_autofree char *who = machine_describe_lane(machine, read->warp, read->lane);
    if (read->kind == UNWRITTEN_SHUFFLE) {
        origin->advice =
            "Keep the whole warp in the shuffle. Give a lane with no data a 0 instead of "
            "letting it leave, and put any if around the use of the value, not around the shuffle.";
        return g_strdup_printf("%s shuffles a value from lane %u, which takes no part", who,
                               read->where);
    }
    if (read->kind == UNWRITTEN_MEMORY) {
        g_assert(read->array);
        const uint32_t size = instr->op == OP_LOAD || instr->op == OP_POLL || instr->op == OP_ATOMIC
                                  ? machine->accesses[instr->detail].element_size
                                  : 4;
        g_autofree char *element = array_describe_element(read->array, read->where, size);
        if (read->array->space != SPACE_HOST)
            origin->facts = array_facts(read->array, SYMPTOM_UNWRITTEN, read->where, size);
        origin->deserves_warning =
            read->array->space != SPACE_LOCAL && read->array->space != SPACE_HOST;
        return g_strdup_printf("%s reads %s, which was never written", who, element);
    }
    const char *name = variable_name(instr);
    origin->advice =
        instr->op == OP_MATRIX
            ? "Fragments do not start at zero. Call fill_fragment on the accumulator first."
            : "A variable does not start at zero. Give it a value before it is used.";
    return name ? g_strdup_printf("%s computes %s from a variable that was never set", who, name)
                : g_strdup_printf("%s uses a variable that was never set", who);
}

static void on_read(Observer *observer, const UnwrittenRead *read, uint8_t *state)
{
    static const char shuffle[] = "shuffle";
    SimtRun *run = observer->machine->run;
    UnwrittenOrigin origin = {
        .line = read->instr->line,
        .array_name = read->array                       ? read->array->source.name
                      : read->kind == UNWRITTEN_SHUFFLE ? shuffle
                                                        : NULL,
    };
    *state = find_origin(run, origin.line, origin.array_name);
    if (*state)
        return;
    g_autofree char *what = describe(observer->machine, read, &origin);
    origin.what = g_string_chunk_insert(run->strings, what);
    *state = (uint8_t)(STATE_FIRST_ORIGIN + g_array_append_val(run->origins, origin)->len - 1);
}

static void report(SimtRun *run, const UnwrittenOrigin *origin, uint32_t line,
                   const char *consequence)
{
    const bool is_same_line = line == origin->line;
    g_autofree char *subject =
        is_same_line ? g_strdup("That value") : g_strdup_printf("On line %u that value", line);
    Finding *finding = run_report(run, VERDICT_UNINITIALISED_READ, SEVERITY_ERROR, origin->line,
                                  is_same_line ? 0 : line, origin->advice, "On line %u, %s. %s %s.",
                                  origin->line, origin->what, subject, consequence);
    if (finding)
        finding->facts = origin->facts;
}

static void on_use(Observer *observer, const Instr *instr, uint8_t state, const char *use)
{
    report(observer->machine->run, origin_of(observer->machine->run, state), instr->line, use);
}

void origins_note_output(SimtRun *run, uint8_t state, uint32_t line)
{
    if (state >= STATE_FIRST_ORIGIN && !origin_of(run, state)->output_line)
        origin_of(run, state)->output_line = line;
}

static void on_store(Observer *observer, const Instr *instr, const Array *array, uint8_t state)
{
    if (array->is_output || (observer->machine->run->native && array->space <= SPACE_MANAGED))
        origins_note_output(observer->machine->run, state, instr->line);
}

void origins_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .unwritten_read = on_read,
        .unwritten_store = on_store,
        .unwritten_use = on_use,
    };
    machine_attach(machine, &ops, sizeof(Observer));
}

/* False if an unwritten value is left in it. */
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

bool origins_check_copy(SimtRun *run, const Array *array, uint64_t offset, uint64_t size)
{
    for (uint64_t i = offset; run->origins->len > 0 && i < offset + size; i++) {
        if (array->state[i] < STATE_FIRST_ORIGIN)
            continue;
        const UnwrittenOrigin *origin = origin_of(run, array->state[i]);
        g_autofree char *element = array_describe_element(array, (int64_t)i, 4);
        g_autofree char *consequence = g_strdup_printf("reaches the host, first at %s", element);
        report(run, origin, run->host_line, consequence);
        return false;
    }
    return true;
}

bool origins_has_stored_variable(SimtRun *run, guint first, bool reports)
{
    for (guint i = first; i < run->origins->len; i++) {
        const UnwrittenOrigin *origin = &g_array_index(run->origins, UnwrittenOrigin, i);
        if (!origin->output_line || origin->deserves_warning)
            continue;
        if (reports)
            report(run, origin, origin->output_line, "is stored in global memory");
        return true;
    }
    return false;
}

/* Reports the unwritten values left in the outputs, and warns of those read and dropped. */
void simt_run_finish(SimtRun *run)
{
    bool is_harmless = true;
    repeats_catch_up(run);
    if (run->is_stopped || run->native || run->origins->len == 0)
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
