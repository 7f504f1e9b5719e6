/* What the parts of the PTX parser share. */
#pragma once

#include "simt/ptx/arena.h"
#include "simt/ptx/lexer.h"

enum { MAX_NESTING = 64 };

typedef struct Symbol Symbol;

/* What a name means inside one pair of braces. */
typedef struct Binding {
    Symbol *symbol;
    struct Binding *hidden; /* the same name further out */
    uint32_t depth;
    PtxOperand meaning;
    bool is_label;
    uint64_t count;      /* of `%r<count>`, whose meaning is the pattern of its registers */
    GHashTable *members; /* its registers that were used, by number */
} Binding;

struct Symbol {
    const char *name;
    Binding *binding, *range;
    PtxVariable *variable; /* the last declared under this name, in scope or not */
    PtxFunction *function; /* of this name, or the last to hold a label of this name */
};

/* A label is looked up when its braces close, since it may be defined after its use. */
typedef struct {
    PtxOperand *operand;
    Token where;
    bool in_targets; /* of a .branchtargets, which may not hold itself */
} LabelUse;

/* A debug section's bytes, and the names that stand for addresses among them. */
typedef struct {
    GByteArray *bytes;
    GHashTable *symbols; /* offset to Symbol */
} Section;

typedef enum { SECTION_INFO, SECTION_ABBREV, SECTION_LOC, SECTION_COUNT } SectionId;

typedef struct {
    Lexer lexer;
    Arena *arena;
    GString *scratch;
    GHashTable *symbols;
    GPtrArray *bindings; /* those in scope, innermost last */
    GArray *label_uses;
    uint32_t depth; /* 0 at module level */
    GPtrArray *functions, *module_variables;
    bool is_debug;
    Section sections[SECTION_COUNT];

    PtxFunction *function; /* the one being read, or NULL */
    GPtrArray *variables;
    GArray *instructions, *operands;

    GHashTable *learner_files; /* a set of .file numbers */
    GHashTable *inline_sites;  /* a place in another file to the learner's line that led there */
    uint32_t line;
} Parser;

/* scope.c */
Symbol *scope_symbol(Parser *parser, const char *text, gsize length);
Binding *scope_bind(Parser *parser, Symbol *symbol, PtxOperand meaning);
void scope_bind_label(Parser *parser, const Token *name, PtxOperand meaning);
void scope_bind_range(Parser *parser, Symbol *symbol, const PtxVariable *pattern, uint64_t count);
PtxVariable *scope_add_variable(Parser *parser, const PtxVariable *pattern, const char *name);
/* What a name means here; a PTX_OPERAND_LABEL that is still to be found if nothing else. */
PtxOperand scope_resolve(Parser *parser, const Token *name);
void scope_open(Parser *parser);
void scope_close(Parser *parser);

/* declare.c */
bool declare_starts_here(const Parser *parser);
void declare_variables(Parser *parser, bool is_extern);
PtxVariable *declare_parameter(Parser *parser);
/* The bytes of a type such as .b32, or 0. */
uint32_t declare_type_size(const Token *type);

/* operand.c */
int64_t operand_constant(Parser *parser);
PtxOperand operand_literal(Parser *parser);
/* Operands separated by commas, up to and past `end`, as a PTX_OPERAND_LIST. */
PtxOperand operand_list(Parser *parser, char end);

/* body.c: from after a function's opening brace to past its closing one. */
void body_parse(Parser *parser);

/* debug.c: each reads from after its directive. */
void debug_find_files(Parser *parser, const char *source_file);
void debug_parse_file(Parser *parser);
void debug_parse_loc(Parser *parser);
void debug_parse_section(Parser *parser);
