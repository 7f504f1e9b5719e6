/* Takes a mnemonic apart, finds the instruction's definition, and runs that lane by lane unless
 * the instruction has a vector loop. */
#include "simt/alu/alu.h"

#include "simt/alu/opcode.h"

#include <glib.h>

enum { FLOAT_LANES_COST = 32, INTEGER_LANES_COST = 8 };

static const AluOpcode *const families[] = {
    integer_opcodes, float_opcodes, compare_opcodes, bitwise_opcodes, convert_opcodes,
};

static AluType operand_type(Modifiers is, char letter)
{
    AluType type = type_info[letter == 'F'   ? is.from
                             : letter == 'U' ? TYPE_U32
                             : letter == 'P' ? TYPE_PRED
                                             : is.type]
                       .operand;
    type.bits *= letter == 'W' ? 2 : 1;
    return type;
}

static void describe(const AluOpcode *opcode, Modifiers is, AluOp *op)
{
    *op = (AluOp){ .flags = modifiers_flags(is), .result = operand_type(is, opcode->signature[0]) };
    for (const char *letter = opcode->signature + 1; *letter; letter++)
        op->sources[op->n_sources++] = operand_type(is, *letter);
}

static void gather(uint64_t *values, const Lanes *source, AluType type)
{
    EACH_LANE (l) {
        uint64_t high = type.bits == 64 ? (uint64_t)source[1].lane[l] << 32 : 0;
        values[l] = extend(high | source->lane[l], type.bits, type.is_signed);
    }
}

static void scatter(Lanes *d, const uint64_t *values, AluType type)
{
    EACH_LANE (l)
        d->lane[l] = (uint32_t)extend(values[l], type.bits, type.is_signed || type.bits == 1);
    if (type.bits == 64) {
        EACH_LANE (l)
            d[1].lane[l] = (uint32_t)(values[l] >> 32);
    }
}

static uint64_t compute_halves(const AluOpcode *opcode, const Operands *x)
{
    bool c_is_shared = strchr(opcode->signature, 'P');
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        Operands half = *x;
        half.a = x->a >> shift & 0xffff;
        half.b = x->b >> shift & 0xffff;
        half.c = c_is_shared ? x->c : x->c >> shift & 0xffff;
        result |= (opcode->compute(&half) & 0xffff) << shift;
    }
    return result;
}

static void run_by_lane(Lanes *d, const Lanes *a, const Lanes *b, const Lanes *c, const Lanes *e,
                        uint32_t flags)
{
    Modifiers is = modifiers_of(flags);
    const AluOpcode *opcode = &families[is.family][is.row];
    AluOp op;
    describe(opcode, is, &op);

    const Lanes *const sources[] = { a, b, c, e };
    uint64_t values[ALU_MAX_SOURCES][WARP_SIZE] = { 0 }, results[WARP_SIZE];
    for (unsigned i = 0; i < op.n_sources; i++)
        gather(values[i], sources[i], op.sources[i]);

    bool packed = type_in(is.from ? is.from : is.type, IS_PACKED);
    Operands x = { .type = type_info[is.type].element,
                   .from = type_info[is.from].element,
                   .is = is,
                   .variant = opcode->variant };
    EACH_LANE (l) {
        x.a = values[0][l];
        x.b = values[1][l];
        x.c = values[2][l];
        x.e = values[3][l];
        results[l] = packed ? compute_halves(opcode, &x) : opcode->compute(&x);
    }
    scatter(d, results, op.result);
}

static bool takes_types(Modifiers is, uint32_t types, uint32_t from)
{
    return type_in(is.type, types) && type_in(is.from, from);
}

/* Also notes the family and row in `mnemonic`. */
static const AluOpcode *find_opcode(Mnemonic *mnemonic)
{
    for (unsigned family = 0; family < G_N_ELEMENTS(families); family++) {
        for (const AluOpcode *opcode = families[family]; opcode->name; opcode++) {
            if (takes_types(mnemonic->is, opcode->types, opcode->from) &&
                g_str_equal(opcode->name, mnemonic->name)) {
                mnemonic->is.family = family;
                mnemonic->is.row = (uint32_t)(opcode - families[family]);
                return opcode;
            }
        }
    }
    return NULL;
}

static AluFn *find_loop(const Mnemonic *mnemonic)
{
    static const FastOp *const builds[] = { ISA_EACH(fast_ops) };
    for (const FastOp *fast = builds[isa_best()]; fast->spelling; fast++)
        if (takes_types(mnemonic->is, fast->types, fast->from) &&
            g_str_equal(fast->spelling, mnemonic->spelling))
            return fast->run;
    return run_by_lane;
}

bool alu_find(const char *mnemonic, AluOp *op)
{
    Mnemonic parts;
    const AluOpcode *opcode = mnemonic_read(mnemonic, &parts) ? find_opcode(&parts) : NULL;
    if (!opcode)
        return false;
    describe(opcode, parts.is, op);
    op->run = find_loop(&parts);
    if (op->run == run_by_lane)
        op->extra_cost = op->result.class == ALU_FLOAT ? FLOAT_LANES_COST : INTEGER_LANES_COST;
    return true;
}

typedef struct {
    const char *word;
    Modifiers sets;
} Modifier;

static const Modifier modifiers[] = {
    { "rz", { .rounding = ROUND_ZERO } },
    { "rm", { .rounding = ROUND_DOWN } },
    { "rp", { .rounding = ROUND_UP } },
    { "rni", { .rounding = ROUND_NEAREST, .integral = true } },
    { "rzi", { .rounding = ROUND_ZERO, .integral = true } },
    { "rmi", { .rounding = ROUND_DOWN, .integral = true } },
    { "rpi", { .rounding = ROUND_UP, .integral = true } },
    { "ftz", { .ftz = true } },
    { "sat", { .sat = true } },
    { "satfinite", { .satfinite = true } },
    { "relu", { .relu = true } },
    { "NaN", { .nan = true } },
    { 0 },
};

/* Only for set and setp: elsewhere "lo" and "hi" are halves of a product. */
static const Modifier comparisons[] = {
    { "eq", { .comparison = IF_EQUAL } },
    { "ne", { .comparison = IF_LESS | IF_GREATER } },
    { "lt", { .comparison = IF_LESS } },
    { "le", { .comparison = IF_LESS | IF_EQUAL } },
    { "gt", { .comparison = IF_GREATER } },
    { "ge", { .comparison = IF_GREATER | IF_EQUAL } },
    { "lo", { .comparison = IF_LESS } },
    { "ls", { .comparison = IF_LESS | IF_EQUAL } },
    { "hi", { .comparison = IF_GREATER } },
    { "hs", { .comparison = IF_GREATER | IF_EQUAL } },
    { "equ", { .comparison = IF_UNORDERED | IF_EQUAL } },
    { "neu", { .comparison = IF_UNORDERED | IF_LESS | IF_GREATER } },
    { "ltu", { .comparison = IF_UNORDERED | IF_LESS } },
    { "leu", { .comparison = IF_UNORDERED | IF_LESS | IF_EQUAL } },
    { "gtu", { .comparison = IF_UNORDERED | IF_GREATER } },
    { "geu", { .comparison = IF_UNORDERED | IF_GREATER | IF_EQUAL } },
    { "num", { .comparison = IF_LESS | IF_EQUAL | IF_GREATER } },
    { "nan", { .comparison = IF_UNORDERED } },
    { 0 },
};

static bool apply(const Modifier *table, const char *word, Modifiers *is)
{
    for (; table->word; table++) {
        if (table->word[0] == word[0] && g_str_equal(table->word, word)) {
            *is = modifiers_of(modifiers_flags(*is) | modifiers_flags(table->sets));
            return true;
        }
    }
    return false;
}

static void append(char *words, const char *word)
{
    char *end = words + strlen(words);
    if (end != words)
        *end++ = '.';
    g_stpcpy(end, word);
}

static void read_word(Mnemonic *mnemonic, const char *word)
{
    Modifiers *is = &mnemonic->is;
    Type type = is->from ? TYPE_NONE : type_named(word);
    if (type && is->type) {
        is->from = type;
    } else if (type) {
        is->type = type;
    } else if (!g_str_equal(word, "rn") && !g_str_equal(word, "noftz")) {
        append(mnemonic->spelling, word);
        bool compares = g_str_has_prefix(mnemonic->name, "set");
        if (!apply(modifiers, word, is) && !(compares && apply(comparisons, word, is)))
            append(mnemonic->name, word);
    }
}

bool mnemonic_read(const char *text, Mnemonic *mnemonic)
{
    char words[MNEMONIC_MAX];
    if (g_strlcpy(words, text, sizeof words) >= sizeof words)
        return false;
    *mnemonic = (Mnemonic){ 0 };
    for (char *rest = words; rest;)
        read_word(mnemonic, strsep(&rest, "."));
    return true;
}
