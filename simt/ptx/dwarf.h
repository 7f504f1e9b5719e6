/* The entries of .debug_info (DWARF 2 to 4), with the few attributes that describe variables. */
#pragma once

#include "simt/ptx/parser.h"

typedef enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_PARAMETER = 0x05,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_SUBRANGE = 0x21,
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

uint64_t dwarf_read_fixed(DwarfCursor *cursor, unsigned size);
uint64_t dwarf_read_leb128(DwarfCursor *cursor);
/* Eight bytes that name a symbol; NULL if they are a plain number or add to the symbol. */
const PtxSymbol *dwarf_read_address(DwarfCursor *cursor);
DwarfCursor dwarf_read_block(DwarfCursor *cursor, uint64_t size);

typedef struct {
    uint64_t offset, tag;
    uint32_t depth;
    const char *name;      /* into the section, or NULL */
    uint64_t type, origin; /* offsets of other entries, or 0 */
    uint64_t byte_size, count;
    uint64_t member_offset;
    bool is_declaration; /* as a static member is */
    const PtxSymbol *low_pc;
    DwarfCursor location; /* an expression, or a list if its section is .debug_loc */
} DwarfEntry;

/* DwarfEntry, in order, without enumerators. Empty if the sections are not understood. */
GArray *dwarf_entries(const Section sections[SECTION_COUNT]);

/* The entry at `offset`, or NULL. */
const DwarfEntry *dwarf_find(const GArray *entries, uint64_t offset);
