/* What each arithmetic instruction of PTX becomes on a GPU. nodes.h explains the letters. */
#include "timing/nodes.h"

#include <string.h>

/* The sets of types that a rule is for, by the last type in the mnemonic. */
enum { INT32 = 1, INT64 = 2, HALF = 4, SINGLE = 8, DOUBLE = 16, PREDICATE = 32, ANY_TYPE = 63 };

typedef struct {
    const char *names;    /* between spaces */
    const char *modifier; /* that it must have; or NULL */
    uint32_t types;
    Expansion expansion;
} ExpansionRule;

/* The first rule that fits is taken. */
static const ExpansionRule rules[] = {
    { " not ", NULL, ANY_TYPE, { "", ROLE_NONE } },
    { " neg abs ", NULL, HALF | SINGLE | DOUBLE, { "", ROLE_NONE } },
    { " and or xor ", NULL, PREDICATE, { "A", ROLE_COMBINE } },

    { " add sub ", "rn", SINGLE, { "F", ROLE_NONE } },
    { " add sub ", NULL, SINGLE, { "F", ROLE_ADD_FLOAT } },
    { " mul ", "rn", SINGLE, { "F", ROLE_NONE } },
    { " mul ", NULL, SINGLE, { "F", ROLE_MULTIPLY_FLOAT } },
    { " fma mad ", NULL, SINGLE, { "F", ROLE_NONE } },
    { " div ", "approx", SINGLE, { "AFfXF", ROLE_NONE } },
    { " div ", "full", SINGLE, { "AaFffXF", ROLE_NONE } },
    { " div ", NULL, SINGLE, { "iXxFFFFFBi", ROLE_NONE } },
    { " sin cos ", NULL, SINGLE, { "FX", ROLE_NONE } },
    { " tanh ", NULL, ANY_TYPE, { "X", ROLE_NONE } },
    { " ex2 lg2 rsqrt ", "ftz", SINGLE, { "X", ROLE_NONE } },
    { " ex2 lg2 rsqrt ", NULL, SINGLE, { "AFXF", ROLE_NONE } },
    { " sqrt ", "rn", SINGLE, { "iiaXFfFFBi", ROLE_NONE } },
    { " rcp ", "rn", SINGLE, { "iiaaXFFFBi", ROLE_NONE } },
    { " sqrt rcp ", "ftz", SINGLE, { "X", ROLE_NONE } },
    { " sqrt rcp ", NULL, SINGLE, { "AFXF", ROLE_NONE } },

    { " add sub ", NULL, DOUBLE, { "D", ROLE_ADD_FLOAT } },
    { " mul ", NULL, DOUBLE, { "D", ROLE_MULTIPLY_FLOAT } },
    { " fma mad setp set testp ", NULL, DOUBLE, { "D", ROLE_NONE } },
    { " min max ", NULL, DOUBLE, { "DAaa", ROLE_NONE } },
    { " div ", NULL, DOUBLE, { "iiXDDDDDDDDfaaBi", ROLE_NONE } },
    { " rcp rsqrt ", "ftz", DOUBLE, { "X", ROLE_NONE } },
    { " rcp rsqrt ", NULL, DOUBLE, { "iiaXDDDDDBi", ROLE_NONE } },
    { " sqrt ", NULL, DOUBLE, { "iiaXDDDdDDDDiBi", ROLE_NONE } },

    { " ex2 ", NULL, HALF, { "X", ROLE_NONE } },
    { " min max ", NULL, HALF, { "A", ROLE_NONE } },
    { " add sub ", NULL, HALF, { "H", ROLE_ADD_FLOAT } },
    { " mul ", NULL, HALF, { "H", ROLE_MULTIPLY_FLOAT } },
    { " fma setp set ", NULL, HALF, { "H", ROLE_NONE } },

    { " mul ", "wide", INT32, { "W", ROLE_MULTIPLY_WIDE } },
    { " mul ", "lo", INT32, { "M", ROLE_MULTIPLY } },
    { " mad ", "wide", INT32, { "W", ROLE_NONE } },
    { " mul mad ", "hi", INT32, { "W", ROLE_NONE } },
    { " mul mad madc mul24 mad24 dp4a dp2a ", NULL, INT32, { "M", ROLE_NONE } },
    { " add sub ", NULL, INT32, { "I", ROLE_ADD } },
    { " neg ", NULL, INT32, { "I", ROLE_ADD } },
    { " shl ", NULL, INT32, { "I", ROLE_SHIFT } },
    { " and or xor ", NULL, INT32, { "A", ROLE_LOGIC } },
    { " popc bfind brev ", NULL, INT32, { "X", ROLE_NONE } },
    { " clz ", NULL, INT32, { "XI", ROLE_NONE } },
    { " bfe bfi ", NULL, INT32, { "AA", ROLE_NONE } },
    { " div rem ", "s32", INT32, { "AWiMAAAAaai", ROLE_DIVIDE } },
    { " div rem ", NULL, INT32, { "WiMAAAAa", ROLE_DIVIDE } },

    { " add sub ", NULL, INT64, { "Ai", ROLE_ADD_WIDE } },
    { " mul mad ", "hi", INT64, { "WWWWAi", ROLE_NONE } },
    { " mul mad ", NULL, INT64, { "mMWI", ROLE_NONE } },
    { " shl ", NULL, INT64, { "Ai", ROLE_SHIFT_WIDE } },
    { " setp ", NULL, INT64, { "AA", ROLE_COMPARE } },
    { " min max abs ", NULL, INT64, { "AAAa", ROLE_NONE } },
    { " popc bfind brev clz ", NULL, INT64, { "xXI", ROLE_NONE } },
    { " div rem ",
      NULL,
      INT64,
      { "iiBXXIXMmMmMaMmMaMaMmMaiMmMaMmMaMaMmMaiMmMaMaMmAaAaAaAaAaAaAaaaiiB", ROLE_NONE } },
    { " setp ", NULL, ANY_TYPE, { "A", ROLE_COMPARE } },
};

static uint32_t type_set(const char *name)
{
    if (g_str_has_prefix(name, "pred"))
        return PREDICATE;
    if (g_str_has_prefix(name, "f16") || g_str_has_prefix(name, "bf16"))
        return HALF;
    if (name[0] == 'f' || name[0] == 't')
        return name[1] == '6' ? DOUBLE : SINGLE;
    return name[1] == '6' ? INT64 : INT32;
}

static Expansion conversion(const Instr *instr, const char *last)
{
    const char *before = last - 2;
    while (before > instr->ptx->mnemonic && before[-1] != '.')
        before--;
    const uint32_t to = type_set(before);
    const uint32_t from = type_set(last);
    if ((to | from) & ~(INT32 | INT64)) {
        if (to == SINGLE && from == HALF)
            return (Expansion){ "H", ROLE_NONE };
        if (to == SINGLE && from == SINGLE && (instr_has(instr, "sat") || before[0] == 't'))
            return (Expansion){ before[0] == 't' ? "AiA" : "F", ROLE_NONE };
        const bool is_quick = (to == SINGLE && from == INT32) || (to == HALF && from == SINGLE);
        return (Expansion){ is_quick ? "A" : "X", ROLE_NONE };
    }
    if (to == INT64 && from == INT32)
        return (Expansion){ last[0] == 's' ? "A" : "I", ROLE_WIDEN };
    const bool extends_sign = last[0] == 's' && (last[1] == '8' || last[1] == '1');
    return (Expansion){ extends_sign ? "A" : "", ROLE_NONE };
}

static bool names_instruction(const char *names, const char *mnemonic)
{
    char word[16];
    g_snprintf(word, sizeof word, " %.*s ", (int)strcspn(mnemonic, "."), mnemonic);
    return strstr(names, word);
}

Expansion expansion_for(const Instr *instr, bool has_constant_operand, bool is_narrowed)
{
    const char *mnemonic = instr->ptx->mnemonic;
    const char *dot = strrchr(mnemonic, '.');
    const uint32_t type = dot && !is_narrowed ? type_set(dot + 1) : INT32;
    if (is_narrowed && instr_is(instr, "cvt"))
        return (Expansion){ "", ROLE_NONE };
    if (is_narrowed && instr_is(instr, "mul") && has_constant_operand)
        return (Expansion){ "I", ROLE_SHIFT };
    if (is_narrowed && instr_has(instr, "wide"))
        return (Expansion){ "M", instr_is(instr, "mul") ? ROLE_MULTIPLY : ROLE_NONE };
    if (dot && instr_is(instr, "cvt"))
        return conversion(instr, dot + 1);
    if (has_constant_operand && type & (INT32 | INT64) && names_instruction(" div rem ", mnemonic))
        return (Expansion){ type == INT32 ? "WAAm" : "WWWWAiAam", ROLE_NONE };
    for (const ExpansionRule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
        if (rule->types & type && (!rule->modifier || instr_has(instr, rule->modifier)) &&
            names_instruction(rule->names, mnemonic))
            return rule->expansion;
    return (Expansion){ type & (INT64 | DOUBLE) ? "Aa" : "A", ROLE_NONE };
}
