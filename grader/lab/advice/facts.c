#include "grader/lab/advice/facts.h"

#include <string.h>

enum { BLOCK_WARPS = 32 };

/* ---- From the PTX ---- */

GPtrArray *facts_instructions(const SimtProgram *program, bool (*test)(const PtxInstruction *))
{
    GPtrArray *found = g_ptr_array_new();
    uint32_t count = 0;
    const SimtFunction *functions = simt_program_functions(program, &count);
    for (const SimtFunction *function = functions; function < functions + count; function++)
        for (uint32_t i = 0; i < function->n_instructions; i++)
            if (test(&function->instructions[i]))
                g_ptr_array_add(found, (gpointer)&function->instructions[i]);
    return found;
}

GPtrArray *facts_reached(const SimtFunction *function)
{
    GPtrArray *instructions = g_ptr_array_new();
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_add(functions, (gpointer)function);
    for (guint next = 0; next < functions->len; next++) {
        const PtxFunction *caller = functions->pdata[next];
        for (const PtxInstruction *instruction = caller->instructions;
             instruction < caller->instructions + caller->n_instructions; instruction++) {
            g_ptr_array_add(instructions, (gpointer)instruction);
            for (uint32_t n = 0; n < instruction->n_operands; n++) {
                const PtxFunction *callee = instruction->operands[n].function;
                if (callee && callee->n_instructions && !g_ptr_array_find(functions, callee, NULL))
                    g_ptr_array_add(functions, (gpointer)callee);
            }
        }
    }
    return instructions;
}

const PtxInstruction *facts_find(const SimtFunction *function, const char *pattern, uint32_t line)
{
    g_autoptr(GPtrArray) instructions = facts_reached(function);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < instructions->len; i++) {
        const PtxInstruction *instruction = instructions->pdata[i];
        if ((!line || instruction->line == line) &&
            g_regex_match(regex, instruction->mnemonic, 0, NULL))
            return instruction;
    }
    return NULL;
}

GPtrArray *facts_shared_arrays(const SimtFunction *function)
{
    GPtrArray *arrays = g_ptr_array_new();
    g_autoptr(GPtrArray) instructions = facts_reached(function);
    for (guint i = 0; i < instructions->len; i++) {
        const PtxInstruction *instruction = instructions->pdata[i];
        for (uint32_t n = 0; n < instruction->n_operands; n++) {
            const PtxVariable *variable = instruction->operands[n].variable;
            if (variable && variable->space == PTX_SHARED &&
                !g_ptr_array_find(arrays, variable, NULL))
                g_ptr_array_add(arrays, (gpointer)variable);
        }
    }
    return arrays;
}

bool facts_uses(const SimtFunction *function, const char *special)
{
    g_autoptr(GPtrArray) instructions = facts_reached(function);
    for (guint i = 0; i < instructions->len; i++) {
        const PtxInstruction *instruction = instructions->pdata[i];
        for (uint32_t n = 0; n < instruction->n_operands; n++)
            if (instruction->operands[n].kind == PTX_OPERAND_SPECIAL &&
                g_str_equal(instruction->operands[n].name, special))
                return true;
    }
    return false;
}

/* ---- From the tokens ---- */

int facts_statement_depth(const GArray *tokens, uint32_t line)
{
    int braces = 0, parentheses = 0;
    const SourceToken *before = NULL;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (token->line >= line)
            /* A while loop's first instruction runs on every trip, not once before the loop. */
            return token->line == line && !token->in_directive && before &&
                           source_token_among(before, "; { }") && !parentheses &&
                           !source_token_among(token, "else while do case default { }")
                       ? braces
                       : -1;
        if (token->in_directive)
            continue;
        braces += source_token_is(token, "{") - source_token_is(token, "}");
        parentheses += source_token_is(token, "(") - source_token_is(token, ")");
        before = token;
    }
    return -1;
}

uint32_t facts_line_with(const GArray *tokens, const char *words, uint32_t first, uint32_t last)
{
    for (guint i = tokens->len; i-- > 0;) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (token->line >= first && token->line <= last && source_token_among(token, words))
            return token->line;
    }
    return 0;
}

/* ---- From a run ---- */

typedef struct {
    ArrayUse use;
    uint32_t stored[BLOCK_WARPS]; /* in the present block: the lanes that stored to it */
} ArrayWatch;

typedef struct {
    RunFacts *facts;
    GHashTable *product_lines, *return_lines;
    uint32_t launch;
    uint64_t block;
    /* The lanes of each warp of the present block. */
    uint32_t present[BLOCK_WARPS], at_barrier[BLOCK_WARPS], exited[BLOCK_WARPS];
    uint32_t last_return[BLOCK_WARPS][32]; /* the latest line with a `return` that each lane ran */
} RunWatch;

static void end_block(RunWatch *watch)
{
    uint32_t any_barrier = 0;
    for (int w = 0; w < BLOCK_WARPS; w++)
        any_barrier |= watch->at_barrier[w];
    for (int w = 0; w < BLOCK_WARPS && any_barrier && !watch->facts->return_line; w++) {
        const uint32_t left = watch->exited[w] & ~watch->at_barrier[w];
        watch->facts->return_line = left ? watch->last_return[w][__builtin_ctz(left)] : 0;
    }
    GHashTableIter arrays;
    g_hash_table_iter_init(&arrays, watch->facts->arrays);
    for (ArrayWatch *array = NULL; g_hash_table_iter_next(&arrays, NULL, (gpointer *)&array);) {
        for (int w = 0; w < BLOCK_WARPS; w++)
            array->use.is_skipped |= array->use.store_line && array->stored[w] != watch->present[w];
        memset(array->stored, 0, sizeof array->stored);
    }
    *watch = (RunWatch){ .facts = watch->facts,
                         .product_lines = watch->product_lines,
                         .return_lines = watch->return_lines };
}

static void note_access(RunFacts *facts, const SimtEvent *event)
{
    ArrayWatch *array = g_hash_table_lookup(facts->arrays, event->array);
    if (!array)
        g_hash_table_insert(facts->arrays, g_strdup(event->array), array = g_new0(ArrayWatch, 1));
    uint32_t *line = event->is_store ? &array->use.store_line : &array->use.read_line;
    *line = *line ? *line : MAX(event->line, 1);
    array->stored[event->warp] |= event->is_store ? event->mask : 0;
}

static void follow_first_warp(const RunWatch *watch, const SimtEvent *event)
{
    RunFacts *facts = watch->facts;
    if (event->kind == SIMT_EVENT_LINE && !facts->product_line &&
        g_hash_table_contains(watch->product_lines, GUINT_TO_POINTER(event->line))) {
        facts->product_line = event->line;
        facts->multiplies_last = true;
    }
    if (event->kind == SIMT_EVENT_GLOBAL && !event->is_store)
        facts->multiplies_last = false;
    if (event->kind == SIMT_EVENT_SHARED && event->is_store && !facts->product_line)
        facts->refills_shared |= watch->at_barrier[0] != 0;
}

static void on_event(const SimtEvent *event, void *data)
{
    RunWatch *watch = data;
    if (event->launch != watch->launch || event->block != watch->block)
        end_block(watch);
    watch->launch = event->launch;
    watch->block = watch->facts->last_block = event->block;
    watch->present[event->warp] = event->present;
    watch->at_barrier[event->warp] |= event->kind == SIMT_EVENT_BARRIER ? event->mask : 0;
    watch->exited[event->warp] |= event->kind == SIMT_EVENT_EXIT ? event->mask : 0;
    if (event->kind == SIMT_EVENT_LINE &&
        g_hash_table_contains(watch->return_lines, GUINT_TO_POINTER(event->line)))
        for (int lane = 0; lane < 32; lane++)
            watch->last_return[event->warp][lane] =
                event->mask >> lane & 1 ? event->line : watch->last_return[event->warp][lane];
    if (event->array)
        note_access(watch->facts, event);
    if (event->block == 0 && event->warp == 0)
        follow_first_warp(watch, event);
}

static bool is_product(const PtxInstruction *instruction)
{
    const char *mnemonic = instruction->mnemonic;
    return g_str_has_prefix(mnemonic, "fma") ||
           (g_str_has_prefix(mnemonic, "mul") && strstr(mnemonic, ".f"));
}

RunFacts facts_watch(Experiments *experiments, const Shape *shape)
{
    const Checker *checker = experiments->checker;
    RunFacts facts = { .arrays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
    g_autoptr(GHashTable) product_lines = g_hash_table_new(NULL, NULL),
                          return_lines = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) products = facts_instructions(checker->debug.program, is_product);
    for (guint i = 0; i < products->len; i++)
        g_hash_table_add(product_lines,
                         GUINT_TO_POINTER(((const PtxInstruction *)products->pdata[i])->line));
    for (guint i = 0; i + 1 < checker->cuda->tokens->len; i++) {
        const SourceToken *token = &g_array_index(checker->cuda->tokens, SourceToken, i);
        if (source_token_is(token, "return") && source_token_is(token + 1, ";"))
            g_hash_table_add(return_lines, GUINT_TO_POINTER(token->line));
    }
    RunWatch watch = { .facts = &facts,
                       .product_lines = product_lines,
                       .return_lines = return_lines };
    const Experiment watched = { .program = checker->debug.program,
                                 .shape = *shape,
                                 .observe = on_event,
                                 .observer_data = &watch };
    facts.result = experiment_run(experiments, &watched);
    end_block(&watch);
    return facts;
}

void run_facts_clear(RunFacts *facts)
{
    experiment_result_clear(&facts->result);
    g_clear_pointer(&facts->arrays, g_hash_table_unref);
}

ArrayUse facts_array(const RunFacts *facts, const char *name)
{
    const ArrayWatch *array = g_hash_table_lookup(facts->arrays, name);
    return array ? array->use : (ArrayUse){ 0 };
}
