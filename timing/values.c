#include "timing/values.h"

#include <string.h>

enum { LISTS_PER_INSTR = 3, UNSEEN = UINT8_MAX };

/* Numbers the values while walking the instructions in order. */
typedef struct {
    const Code *code;
    GArray *lists;
    GArray *slots; /* room for instr_slots */
    uint32_t n_values;
    uint32_t temporaries[SLOT_FRAMES]; /* the value that each now holds */
} Numbering;

/* Constants follow the slots, and the temporaries' values follow them. */
static uint32_t value_of(const Numbering *numbering, Slot slot)
{
    if (slot < 0)
        return numbering->code->n_slots + (uint32_t)(-1 - slot);
    return slot_is_temporary(slot) ? numbering->temporaries[slot] : (uint32_t)slot;
}

static void add_values(Numbering *numbering, const Instr *instr, SlotRole role)
{
    const GArray *slots = instr_slots(numbering->code, instr, role, numbering->slots);
    for (guint i = 0; i < slots->len; i++) {
        const Slot slot = g_array_index(slots, Slot, i);
        if (role == SLOTS_RESULTS && slot_is_temporary(slot))
            numbering->temporaries[slot] = numbering->n_values++;
        const uint32_t value = value_of(numbering, slot);
        g_array_append_val(numbering->lists, value);
    }
}

static ValueList list_between(const Values *values, uint32_t pc, uint32_t first, uint32_t end)
{
    const uint32_t *starts = &values->starts[pc * LISTS_PER_INSTR];
    return (ValueList){ values->lists + starts[first], starts[end] - starts[first] };
}

ValueList values_addresses(const Values *values, uint32_t pc)
{
    return list_between(values, pc, 0, 1);
}

ValueList values_operands(const Values *values, uint32_t pc)
{
    return list_between(values, pc, 1, 2);
}

ValueList values_read(const Values *values, uint32_t pc)
{
    return list_between(values, pc, 0, 2);
}

ValueList values_written(const Values *values, uint32_t pc)
{
    return list_between(values, pc, 2, 3);
}

const ValueFacts *values_first_read(const Values *values, uint32_t pc)
{
    const ValueList read = values_read(values, pc);
    return &values->facts[read.count ? read.at[0] : NO_VALUE];
}

/* The lowest bits of a number, as far as they are known. They tell the assembler when neighbouring
 * loads from shared memory are aligned well enough to be made one. */
typedef struct {
    uint32_t n_known, low;
} LowBits;

static uint32_t known_zeros(LowBits x)
{
    return (uint32_t)__builtin_ctz(x.low | 1U << x.n_known);
}

static LowBits low_product(LowBits a, LowBits b)
{
    return (LowBits){ MIN(a.n_known + known_zeros(b), b.n_known + known_zeros(a)), a.low * b.low };
}

static LowBits low_sum(LowBits a, LowBits b)
{
    return (LowBits){ MIN(a.n_known, b.n_known), a.low + b.low };
}

static LowBits low_bits_of(const Values *values, uint32_t pc)
{
    const Instr *instr = &values->instrs[pc];
    const ValueList operands = values_operands(values, pc);
    const ValueFacts *facts[3] = { values->facts, values->facts, values->facts };
    LowBits x[3] = { { KNOWN_BITS, 0 }, { KNOWN_BITS, 0 }, { KNOWN_BITS, 0 } };
    for (uint32_t i = 0, at = 0; i < 3 && at < operands.count; at += 1 + (instr->wide >> i++ & 1)) {
        facts[i] = &values->facts[operands.at[at]];
        if (facts[i]->n_known != UNSEEN)
            x[i] = (LowBits){ facts[i]->n_known, facts[i]->low };
    }
    if (instr->op == OP_MOVE)
        return x[0];
    if (instr->op != OP_ALU || instr_has(instr, "hi") || instr_has(instr, "f32"))
        return (LowBits){ 0, 0 };
    if (instr_is(instr, "add") || instr_is(instr, "sub"))
        return low_sum(x[0], instr_is(instr, "add") ? x[1] : (LowBits){ x[1].n_known, -x[1].low });
    if (instr_is(instr, "mul") || instr_is(instr, "mad"))
        return low_sum(low_product(x[0], x[1]), x[2]);
    if (instr_is(instr, "shl") && facts[1]->is_constant)
        return low_product(x[0],
                           (LowBits){ KNOWN_BITS, 1U << MIN(facts[1]->constant, KNOWN_BITS) });
    if (instr_is(instr, "and"))
        return (LowBits){ MAX(known_zeros(x[0]), known_zeros(x[1])), 0 };
    if (instr_is(instr, "or"))
        return (LowBits){ MIN(x[0].n_known, x[1].n_known), x[0].low | x[1].low };
    return instr_is(instr, "cvt") ? x[0] : (LowBits){ 0, 0 };
}

static void merge_low_bits(ValueFacts *facts, LowBits bits)
{
    uint32_t n_known = MIN(bits.n_known, KNOWN_BITS);
    if (facts->n_known != UNSEEN)
        n_known = known_zeros((LowBits){ MIN(n_known, facts->n_known), facts->low ^ bits.low });
    facts->n_known = (uint8_t)n_known;
    facts->low = (uint8_t)(bits.low & ((1U << n_known) - 1));
}

static uint8_t sources_of_access(const Instr *instr, const Access *access)
{
    const bool polls = instr->op == OP_ATOMIC || access->strength != STRENGTH_PLAIN;
    if (instr_has(instr, "local"))
        return FROM_THREAD;
    if (access->is_shared || instr_has(instr, "const"))
        return 0;
    return FROM_DATA | (polls ? FROM_POLL : 0);
}

/* True if it learned something. */
static bool propagate(Values *values, uint32_t pc, uint8_t *shared_sources)
{
    const Instr *instr = &values->instrs[pc];
    const Access *access = instr_access(values->code, instr);
    const ValueList read = values_read(values, pc);
    const ValueList written = values_written(values, pc);
    uint8_t sources = instr->op == OP_ATOMIC ? FROM_THREAD : 0;
    uint32_t pointers = 0;
    for (uint32_t i = 0; i < read.count; i++) {
        sources |= values->facts[read.at[i]].sources;
        pointers |= access ? 0 : values->facts[read.at[i]].pointers;
    }
    sources |= access ? sources_of_access(instr, access) : 0;
    const uint8_t shared_before = *shared_sources;
    if (instr->op == OP_ASYNC_COPY || (access && access->is_shared && access->kind != ACCESS_READ))
        *shared_sources |= sources & ~FROM_THREAD;
    sources |= access && access->is_shared ? *shared_sources : 0;
    bool is_changed = shared_before != *shared_sources;
    for (uint32_t i = 0; i < written.count; i++) {
        ValueFacts *facts = &values->facts[written.at[i]];
        const ValueFacts before = *facts;
        facts->sources |= sources;
        facts->pointers |= pointers;
        merge_low_bits(facts, i == 0 ? low_bits_of(values, pc) : (LowBits){ 0, 0 });
        is_changed |= before.sources != facts->sources || before.pointers != facts->pointers ||
                      before.n_known != facts->n_known;
    }
    return is_changed;
}

static void set_constant(ValueFacts *facts, uint32_t word)
{
    facts->is_constant = true;
    facts->constant = word;
    merge_low_bits(facts, (LowBits){ KNOWN_BITS, word });
}

static void count_uses(Values *values)
{
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        const ValueList read = values_read(values, pc);
        const ValueList written = values_written(values, pc);
        for (uint32_t i = 0; i < read.count; i++)
            values->facts[read.at[i]].n_uses++;
        for (uint32_t i = 0; i < written.count; i++) {
            ValueFacts *facts = &values->facts[written.at[i]];
            facts->n_definitions++;
            facts->definition = pc;
            facts->n_known = UNSEEN;
        }
    }
}

/* A register that only ever gets one constant, such as a shared array's address, is that constant.
 */
static void pass_constants_on(Values *values)
{
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        const ValueList read = values_read(values, pc);
        const ValueList written = values_written(values, pc);
        if (values->instrs[pc].op != OP_MOVE || read.count < written.count)
            continue;
        for (uint32_t i = 0; i < written.count; i++)
            if (values->facts[read.at[i]].is_constant &&
                values->facts[written.at[i]].n_definitions == 1)
                set_constant(&values->facts[written.at[i]], values->facts[read.at[i]].constant);
    }
}

bool values_is_narrowed(const Values *values, uint32_t pc)
{
    static const char *const names[] = { "add", "sub", "mul", "mad", "shl",
                                         "and", "or",  "xor", "cvt" };
    const Instr *instr = &values->instrs[pc];
    const ValueList written = values_written(values, pc);
    if (instr->op != OP_ALU || written.count != 2 || values->facts[written.at[1]].is_needed ||
        instr_has(instr, "hi") || instr_has(instr, "f64") || instr_has(instr, "f32"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (instr_is(instr, names[i]))
            return true;
    return false;
}

/* A bit for each of the values that an instruction reads, and could do without. */
static uint64_t needless_reads(const Values *values, uint32_t pc)
{
    const Instr *instr = &values->instrs[pc];
    const Access *access = instr_access(values->code, instr);
    const ValueList written = values_written(values, pc);
    uint64_t bits = 0;
    if (access)
        return instr_has(instr, "local") ? 2 : 0;
    if (instr->op == OP_SELECT)
        return written.count == 1 && !values->facts[written.at[0]].is_needed ? UINT64_MAX : 0;
    for (uint32_t i = 0; instr->op == OP_MOVE && i < MIN(written.count, 64); i++)
        bits |= (uint64_t)!values->facts[written.at[i]].is_needed << i;
    for (uint32_t i = 0, at = 0; i < 3 && values_is_narrowed(values, pc); i++, at++)
        if (instr->wide >> i & 1)
            bits |= 1U << ++at;
    return bits;
}

static void find_needs(Values *values)
{
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (uint32_t pc = values->n_instrs; pc-- > 0;) {
            const ValueList read = values_read(values, pc);
            const uint64_t needless = needless_reads(values, pc);
            for (uint32_t i = 0; i < read.count; i++) {
                ValueFacts *facts = &values->facts[read.at[i]];
                if (!facts->is_needed && (i >= 64 || !(needless >> i & 1)))
                    facts->is_needed = is_changed = true;
            }
        }
    }
}

static void find_facts(Values *values, const PtxFunction *kernel)
{
    enum { MAX_PASSES = 16 };
    const Code *code = values->code;
    ValueFacts *facts = values->facts;
    count_uses(values);
    facts[SLOT_ZERO].n_known = facts[SLOT_ZERO_HIGH].n_known = UNSEEN;
    set_constant(&facts[SLOT_ZERO], 0);
    set_constant(&facts[SLOT_ZERO_HIGH], 0);
    for (guint i = 0; i < code->constants->len; i++) {
        facts[code->n_slots + i].n_known = UNSEEN;
        set_constant(&facts[code->n_slots + i], g_array_index(code->constants, uint32_t, i));
    }
    for (Slot slot = SLOT_TID_X; slot <= SLOT_LANEMASK_GE; slot++)
        if (slot <= SLOT_TID_Z || slot == SLOT_LANEID || slot >= SLOT_LANEMASK_EQ)
            facts[slot].sources = FROM_THREAD;
    for (uint32_t p = 0; p < kernel->n_parameters; p++)
        for (uint32_t w = 0; w + 2 <= kernel->parameters[p]->size / 4; w += 2)
            facts[code->parameters[p] + (Slot)w].pointers = 1U << (p + w) % 32;
    pass_constants_on(values);
    find_needs(values);
    uint8_t shared_sources = 0;
    bool is_changed = true;
    for (uint32_t pass = 0; is_changed && pass < MAX_PASSES; pass++) {
        is_changed = false;
        for (uint32_t pc = 0; pc < values->n_instrs; pc++)
            is_changed |= propagate(values, pc, &shared_sources);
    }
}

Values *values_new(const Code *code, const PtxFunction *kernel)
{
    Values *values = g_new0(Values, 1);
    values->code = code;
    values->instrs = (const Instr *)(void *)code->instrs->data;
    values->n_instrs = code->instrs->len;
    uint32_t *start = values->starts = g_new0(uint32_t, values->n_instrs * LISTS_PER_INSTR + 1);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    Numbering numbering = { .code = code,
                            .slots = slots,
                            .lists = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1),
                            .n_values = code->n_slots + code->constants->len };
    for (uint32_t pc = 0; pc < values->n_instrs; pc++) {
        for (SlotRole role = SLOTS_ADDRESSES; role <= SLOTS_RESULTS; role++) {
            add_values(&numbering, &values->instrs[pc], role);
            *++start = numbering.lists->len;
        }
    }
    values->lists = (uint32_t *)(void *)g_array_free(numbering.lists, FALSE);
    values->n_values = numbering.n_values;
    values->facts = g_new0(ValueFacts, values->n_values);
    find_facts(values, kernel);
    return values;
}

void values_free(Values *values)
{
    g_free(values->facts);
    g_free(values->lists);
    g_free(values->starts);
    g_free(values);
}
