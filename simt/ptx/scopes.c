/* Finds the variables that the learner declared in a function: their types, their scopes, and the
 * registers or the local memory that hold them. */
#include "simt/ptx/dwarf.h"

#include <string.h>

/* A function, a pair of braces or an inlined call. */
typedef struct {
    uint32_t first, end; /* instructions */
    uint32_t depth, inlining;
} LexicalScope;

typedef struct {
    PtxParser *parser;
    DwarfTypes *types;
    const PtxFunction *function;
    GHashTable *registers;
    GArray *variables; /* PtxSourceVariable */
} ScopeReader;

static uint32_t position_of(const ScopeReader *reader, const PtxSymbol *label, uint32_t otherwise)
{
    const bool is_here = label && label->function == reader->function;
    return is_here ? MIN(label->position, reader->function->n_instructions) : otherwise;
}

static bool can_be_home(const ScopeReader *reader, const DwarfLocation *location, uint32_t size)
{
    const PtxVariable *home = location->variable;
    return home && home->owner == reader->function &&
           (home->space == PTX_LOCAL || home->space == PTX_PARAM) && size <= home->size &&
           home->size <= 1 << 20 && location->offset <= home->size - size;
}

/* A bool's register is made from a predicate, but only when it is first needed. The predicate has
 * the value from the start. */
static PtxVariable *predicate_behind(const PtxFunction *function, PtxVariable *holder)
{
    for (uint32_t i = 0; i < function->n_instructions; i++) {
        const PtxOperand *operands = function->instructions[i].operands;
        if (function->instructions[i].n_operands == 4 && operands[0].variable == holder &&
            g_str_equal(function->instructions[i].mnemonic, "selp.u16") && operands[1].value == 1 &&
            operands[2].kind == PTX_OPERAND_INTEGER && operands[2].value == 0 &&
            operands[3].variable && operands[3].variable->owner == function &&
            operands[3].variable->space == PTX_REG)
            return (PtxVariable *)operands[3].variable;
    }
    return holder;
}

/* False if the variable is nowhere that we can look. */
static bool locate(const ScopeReader *reader, const DwarfEntry *entry, PtxSourceVariable *variable)
{
    g_autoptr(GArray) locations = dwarf_locations(entry, reader->parser->sections);
    g_autoptr(GArray) holdings = g_array_new(FALSE, FALSE, sizeof(PtxHolding));
    for (guint i = 0; i < locations->len; i++) {
        const DwarfLocation *location = &g_array_index(locations, DwarfLocation, i);
        if (can_be_home(reader, location, variable->type->size)) {
            variable->home = location->variable;
            variable->offset = (uint32_t)location->offset;
            return true;
        }
        PtxVariable *holder = g_hash_table_lookup(reader->registers, location->holder);
        if (holder && !location->from && variable->type->kind == PTX_TYPE_BOOL)
            holder = predicate_behind(reader->function, holder);
        const PtxHolding holding = {
            position_of(reader, location->from, holder ? 0 : variable->first),
            position_of(reader, location->to, reader->function->n_instructions),
            holder,
            location->constant,
        };
        if (holder)
            holder->holds_variable = true;
        if (holder || location->is_constant)
            g_array_append_val(holdings, holding);
    }
    variable->n_holdings = holdings->len;
    variable->holdings =
        arena_copy(reader->parser->arena, holdings->data, holdings->len * sizeof(PtxHolding));
    return holdings->len > 0 && variable->type->size <= sizeof(uint64_t);
}

/* An inlined variable has its name, its type and its line in the entry that it came from. */
static void add_variable(const ScopeReader *reader, const DwarfEntry *entry, LexicalScope scope,
                         const PtxVariable *passed_in)
{
    const DwarfEntry *origin = dwarf_find(reader->types->entries, entry->origin);
    const DwarfEntry *declared = origin && !entry->name ? origin : entry;
    const uint32_t first_line = GPOINTER_TO_UINT(
        g_hash_table_lookup(reader->parser->first_lines, GUINT_TO_POINTER(declared->file)));
    if (!declared->name || !*declared->name || g_str_has_prefix(declared->name, "__") ||
        !first_line)
        return;
    PtxSourceVariable variable = {
        .name = arena_text(reader->parser->arena, declared->name),
        .type = dwarf_type(reader->types, declared->type),
        .line = first_line + declared->line - 1,
        .first = scope.first,
        .end = scope.end,
        .depth = scope.depth,
        .inlining = scope.inlining,
        .is_parameter = entry->tag == TAG_PARAMETER,
        .passed_in = passed_in,
    };
    if (variable.type->size && locate(reader, entry, &variable))
        g_array_append_val(reader->variables, variable);
}

static uint32_t count_parameters(const ScopeReader *reader, const DwarfEntry *parent)
{
    const GArray *entries = reader->types->entries;
    uint32_t count = 0;
    for (const DwarfEntry *entry = parent + 1; dwarf_is_inside(entries, entry, parent); entry++)
        count += entry->tag == TAG_PARAMETER && entry->depth == parent->depth + 1;
    return count;
}

/* Parameters are matched by position, so only when the source has as many as the PTX. */
static void read_scope(const ScopeReader *reader, const DwarfEntry *parent, LexicalScope scope)
{
    const GArray *entries = reader->types->entries;
    const PtxVariable *const *passed =
        scope.depth == 0 && count_parameters(reader, parent) == reader->function->n_parameters
            ? reader->function->parameters
            : NULL;
    for (const DwarfEntry *entry = parent + 1; dwarf_is_inside(entries, entry, parent); entry++) {
        if (entry->depth != parent->depth + 1)
            continue;
        const LexicalScope inner = { position_of(reader, entry->low_pc, scope.first),
                                     position_of(reader, entry->high_pc, scope.end),
                                     scope.depth + 1,
                                     scope.inlining + (entry->tag == TAG_INLINED) };
        if (entry->tag == TAG_VARIABLE || entry->tag == TAG_PARAMETER)
            add_variable(reader, entry, scope,
                         passed && entry->tag == TAG_PARAMETER ? *passed++ : NULL);
        else if ((entry->tag == TAG_BLOCK || entry->tag == TAG_INLINED) &&
                 scope.depth < MAX_NESTING)
            read_scope(reader, entry, inner);
    }
}

static gint by_declaration(gconstpointer left, gconstpointer right)
{
    const PtxSourceVariable *a = left, *b = right;
    if (a->inlining != b->inlining)
        return a->inlining < b->inlining ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

void scopes_attach(PtxParser *parser, DwarfTypes *types, const DwarfEntry *entry,
                   PtxFunction *function, GHashTable *registers)
{
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(PtxSourceVariable));
    const ScopeReader reader = { parser, types, function, registers, variables };
    read_scope(&reader, entry, (LexicalScope){ .end = function->n_instructions });
    g_array_sort(variables, by_declaration);
    function->n_source_variables = variables->len;
    function->source_variables =
        arena_copy(parser->arena, variables->data, variables->len * sizeof(PtxSourceVariable));
}
