/* What the parts of the PTX parser share. */
#pragma once

#include "base/arena.h"
#include "simt/ptx/lexer.h"

enum { MAX_NESTING = 64 };

typedef struct PtxSymbol PtxSymbol;

/* What a name means inside one pair of braces. */
typedef struct NameBinding {
    PtxSymbol *symbol;
    struct NameBinding *hidden; /* the same name further out */
    uint32_t depth;
    PtxOperand meaning;
    bool is_label;
    uint64_t count;      /* of a range `%r<count>`; its registers are copies of `meaning` */
    GHashTable *members; /* its registers that were used, by number */
} NameBinding;

struct PtxSymbol {
    const char *name;
    NameBinding *binding, *range;
    PtxVariable *variable; /* the last declared under this name, in scope or not */
    PtxFunction *function; /* of this name, or the last to hold a label of this name */
    uint32_t position;     /* of such a label: the index of the instruction that it marks */
};

/* A label is looked up when its braces close, since it may be defined after its use. */
typedef struct {
    PtxOperand *operand;
    Token where;
    bool in_targets; /* it is in a .branchtargets list, which may not name itself */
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
    bool is_linked;           /* the definition being read is seen by the other texts too */
    GPtrArray *private_names; /* the PtxSymbols that only this text sees */
    Section sections[SECTION_COUNT];

    PtxFunction *function; /* the one being read, or NULL */
    GPtrArray *variables;
    GArray *instructions, *operands;

    GHashTable *files;        /* a .file number to its path */
    GHashTable *first_lines;  /* and to its PtxFirstLine */
    GHashTable *inline_sites; /* a place in another file to the learner's line that led there */
    uint32_t line;
    const char *file;
    bool forbids_unrolling; /* until the next label */
} PtxParser;

/* declare.c */
PtxSymbol *scope_symbol(PtxParser *parser, const char *text, gsize length);
NameBinding *scope_bind(PtxParser *parser, PtxSymbol *symbol, PtxOperand meaning);
void scope_bind_label(PtxParser *parser, const Token *name, PtxOperand meaning);
/* What a name means here. One that is not declared is taken for a label that comes later. */
PtxOperand scope_resolve(PtxParser *parser, const Token *name);
void scope_open(PtxParser *parser);
void scope_close(PtxParser *parser);
bool declare_starts_here(const PtxParser *parser);
void declare_variables(PtxParser *parser, bool is_extern);
PtxVariable *declare_parameter(PtxParser *parser);
/* The bytes of a type such as .b32, or 0. */
uint32_t declare_type_size(const Token *type);

/* body.c */
int64_t operand_constant(PtxParser *parser);
PtxOperand operand_literal(PtxParser *parser);
/* Reads from after a function's opening brace to past its closing one. */
void body_parse(PtxParser *parser);

/* debug.c: each reads from after its directive. */
void debug_find_files(PtxParser *parser, PtxFirstLine *first_line, void *data);
void debug_parse_file(PtxParser *parser);
void debug_parse_loc(PtxParser *parser);
void debug_parse_section(PtxParser *parser);

/* Gives variables the names, types and scopes that the DWARF of -G output records. Leaves out
 * whatever is missing, damaged or uncertain. */
void source_names_attach(PtxParser *parser);

/* The last component: "gemm" of _ZN2my4gemmILi16EEEvPf, "tile" of _ZZ4gemmPfE4tile. A name that is
 * not mangled, or not understood, is returned as it is. */
const char *mangle_plain_name(Arena *arena, const char *symbol);
