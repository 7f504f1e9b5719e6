/* Hashes the flow of values through optimised PTX. */
#include "grader/class/similar/fingerprint.h"

#include <string.h>

/* A value's hash at each depth: the instruction alone, with its operands' instructions, and so on.
 */
enum { DEPTH = 4 };

typedef struct {
    guint32 at[DEPTH];
} ValueFlow;

/* These only carry a value, and come and go with the types that the source chose. */
static gboolean only_carries(const char *mnemonic)
{
    return g_str_has_prefix(mnemonic, "mov.") || g_str_has_prefix(mnemonic, "cvta.") ||
           (g_str_has_prefix(mnemonic, "cvt.") && !strchr(mnemonic, 'f'));
}

/* The operation without its types and hints; for an access, with its space and width. */
static guint32 hash_operation(const char *mnemonic)
{
    static const char *const telling[] = { "global", "shared", "local", "param", "v2", "v4", NULL };
    g_auto(GStrv) words = g_strsplit(mnemonic, ".", -1);
    guint32 hash = g_str_hash(words[0]);
    for (char **word = words + 1; *word; word++)
        if (g_strv_contains(telling, *word))
            hash = fingerprint_mix(hash, g_str_hash(*word));
    return hash;
}

static ValueFlow leaf(guint32 hash)
{
    ValueFlow flow;
    for (guint depth = 0; depth < DEPTH; depth++)
        flow.at[depth] = hash;
    return flow;
}

static ValueFlow flow_of(const ValueFlow *registers, const PtxOperand *operand)
{
    const PtxVariable *variable = operand->variable;
    if (operand->kind == PTX_OPERAND_LIST && operand->n_items > 0)
        return flow_of(registers, operand->items);
    if (variable && variable->owner && variable->space == PTX_REG)
        return registers[variable->index];
    return leaf(operand->kind == PTX_OPERAND_SPECIAL ? g_str_hash(operand->name)
                                                     : (guint32)operand->kind);
}

static void assign(ValueFlow *registers, const PtxOperand *operand, const ValueFlow *flow)
{
    for (uint32_t i = 0; operand->kind == PTX_OPERAND_LIST && i < operand->n_items; i++)
        assign(registers, &operand->items[i], flow);
    if (operand->kind == PTX_OPERAND_VARIABLE && operand->variable->owner)
        registers[operand->variable->index] = *flow;
}

/* Operands are summed, so that their order does not matter. */
static ValueFlow result_of(const ValueFlow *registers, const PtxInstruction *instruction)
{
    const PtxOperand *operands = instruction->operands;
    if (instruction->n_operands == 2 && only_carries(instruction->mnemonic))
        return flow_of(registers, &operands[1]);
    ValueFlow sum = leaf(0), result = leaf(hash_operation(instruction->mnemonic));
    const gboolean has_result =
        instruction->n_operands > 0 && operands[0].kind != PTX_OPERAND_ADDRESS;
    for (uint32_t i = (uint32_t)has_result; i < instruction->n_operands; i++) {
        const ValueFlow operand = flow_of(registers, &operands[i]);
        for (guint depth = 1; depth < DEPTH; depth++)
            sum.at[depth] += fingerprint_mix(operand.at[depth - 1], 0);
    }
    for (guint depth = 1; depth < DEPTH; depth++)
        result.at[depth] = fingerprint_mix(result.at[0], sum.at[depth]);
    return result;
}

static void fingerprint_function(const PtxFunction *function, GArray *features)
{
    g_autofree ValueFlow *registers = g_new0(ValueFlow, function->n_variables + 1);
    for (uint32_t i = 0; i < function->n_instructions; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        const ValueFlow result = result_of(registers, instruction);
        if (instruction->n_operands > 0)
            assign(registers, instruction->operands, &result);
        for (guint depth = 2; depth < DEPTH && !only_carries(instruction->mnemonic); depth++) {
            const Feature feature = { result.at[depth], instruction->line };
            g_array_append_val(features, feature);
        }
    }
}

void fingerprint_compiled(const SimtProgram *program, GArray *features)
{
    uint32_t count = 0;
    const SimtFunction *functions = simt_program_functions(program, &count);
    for (uint32_t i = 0; i < count; i++)
        if (functions[i].is_kernel)
            fingerprint_function(&functions[i], features);
}
