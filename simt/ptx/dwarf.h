/* The entries of .debug_info (DWARF 2 to 4), with the few attributes that describe variables. */
#pragma once

#include "simt/ptx/parser.h"

typedef enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_PARAMETER = 0x05,
    TAG_BLOCK = 0x0b,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_INLINED = 0x1d,
    TAG_SUBRANGE = 0x21,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_ENUMERATOR = 0x28,
    TAG_SUBPROGRAM = 0x2e,
    TAG_VARIABLE = 0x34,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
} DwarfTag;

/* A stretch of a section. Reading past its end gives zeros and sets `overrun`. */
typedef struct {
    const Section *section;
    uint64_t at, end;
    bool overrun;
} DwarfCursor;

typedef struct {
    uint64_t offset, tag;
    uint32_t depth;
    const char *name;      /* into the section, or NULL */
    uint64_t type, origin; /* offsets of other entries, or 0 */
    uint64_t byte_size, count;
    uint64_t member_offset;
    bool is_declaration; /* as a static member is */
    bool is_bit_field, has_constant;
    uint64_t constant;
    uint32_t encoding, file, line;
    const PtxSymbol *low_pc, *high_pc;
    DwarfCursor location; /* an expression, or a list if its section is .debug_loc */
} DwarfEntry;

/* DwarfEntry, in order, without enumerators. Empty if the sections are not understood. */
GArray *dwarf_entries(const Section sections[SECTION_COUNT]);

/* The entry at `offset`, or NULL. */
const DwarfEntry *dwarf_find(const GArray *entries, uint64_t offset);

/* Whether `child`, which follows `parent` among the entries, still lies within it. */
static inline bool dwarf_is_inside(const GArray *entries, const DwarfEntry *child,
                                   const DwarfEntry *parent)
{
    return child < &g_array_index(entries, DwarfEntry, entries->len) &&
           child->depth > parent->depth;
}

/* What a location expression says: a register, a place in a symbol, a constant, or nothing. */
typedef struct {
    char holder[sizeof(uint64_t) + 1]; /* the register's name; or "" */
    PtxVariable *variable;
    uint64_t offset;
    bool is_constant;
    uint64_t constant;
    const PtxSymbol *from, *to; /* the labels between which it holds; NULL if it always does */
} DwarfLocation;

/* An entry's DwarfLocations. The caller owns the array. */
GArray *dwarf_locations(const DwarfEntry *entry, const Section sections[SECTION_COUNT]);

/* types.c */

/* Turns entries into PtxTypes, each once. The types live in the arena. */
typedef struct {
    const GArray *entries;
    Arena *arena;
    GHashTable *made; /* an entry's offset, to its PtxType */
    uint32_t depth;
} DwarfTypes;

/* The type of the entry at `offset`; never NULL. */
const PtxType *dwarf_type(DwarfTypes *types, uint64_t offset);

/* scopes.c */

/* Gives a function its `source_variables`, from the entry that describes it. `registers` has its
 * registers by name. */
void scopes_attach(PtxParser *parser, DwarfTypes *types, const DwarfEntry *entry,
                   PtxFunction *function, GHashTable *registers);
