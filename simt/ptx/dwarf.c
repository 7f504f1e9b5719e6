#include "simt/ptx/dwarf.h"

#include <stdlib.h>
#include <string.h>

enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_SIZE = 0x0d,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_CONSTANT = 0x1c,
    AT_UPPER_BOUND = 0x2f,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_FILE = 0x3a,
    AT_LINE = 0x3b,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_SPECIFICATION = 0x47,
    AT_TYPE = 0x49,
};

typedef enum { UNKNOWN, NUMBER, REFERENCE, ABSOLUTE, ADDRESS, STRING, BLOCK, NOTHING } FormKind;

/* `size` is that of the value or of a block's length; 0 stands for LEB128. */
static const struct {
    FormKind kind;
    unsigned size;
} forms[] = {
    [0x01] = { ADDRESS, 8 },   [0x03] = { BLOCK, 2 },     [0x04] = { BLOCK, 4 },
    [0x05] = { NUMBER, 2 },    [0x06] = { NUMBER, 4 },    [0x07] = { NUMBER, 8 },
    [0x08] = { STRING, 0 },    [0x09] = { BLOCK, 0 },     [0x0a] = { BLOCK, 1 },
    [0x0b] = { NUMBER, 1 },    [0x0c] = { NUMBER, 1 },    [0x0d] = { NUMBER, 0 },
    [0x0e] = { NUMBER, 4 },    [0x0f] = { NUMBER, 0 },    [0x10] = { ABSOLUTE, 8 },
    [0x11] = { REFERENCE, 1 }, [0x12] = { REFERENCE, 2 }, [0x13] = { REFERENCE, 4 },
    [0x14] = { REFERENCE, 8 }, [0x15] = { REFERENCE, 0 }, [0x17] = { NUMBER, 4 },
    [0x18] = { BLOCK, 0 },     [0x19] = { NOTHING, 0 },
};

typedef struct {
    FormKind kind;
    uint64_t number;
    const char *text;
    const PtxSymbol *symbol;
    DwarfCursor block;
} DwarfValue;

typedef struct {
    const Section *sections;
    GHashTable *abbreviations; /* code to the offset of what follows it */
    uint64_t start, version;
} DwarfUnit;

enum { MAX_ATTRIBUTES = 32, MAX_LIST_ENTRIES = 4096, FORM_SIGNED = 0x0d };
enum { OP_ADDR = 0x03, OP_CONSTU = 0x10, OP_CONSTS = 0x11, OP_PLUS_UCONST = 0x23 };
enum { OP_REGX = 0x90, OP_STACK_VALUE = 0x9f };

static DwarfCursor cursor_at(const Section *section, uint64_t offset)
{
    return (DwarfCursor){ section, MIN(offset, section->bytes->len), section->bytes->len, false };
}

static DwarfCursor dwarf_read_block(DwarfCursor *cursor, uint64_t size)
{
    const uint64_t start = cursor->at;
    cursor->overrun |= size > cursor->end - start;
    cursor->at = cursor->overrun ? cursor->end : start + size;
    return (DwarfCursor){ cursor->section, start, cursor->at, cursor->overrun };
}

static uint64_t dwarf_read_fixed(DwarfCursor *cursor, unsigned size)
{
    const DwarfCursor bytes = dwarf_read_block(cursor, size);
    uint64_t value = 0;
    if (!bytes.overrun)
        memcpy(&value, cursor->section->bytes->data + bytes.at, size);
    return value;
}

static uint64_t dwarf_read_leb128(DwarfCursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = dwarf_read_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static uint64_t read_signed_leb128(DwarfCursor *cursor)
{
    const uint64_t start = cursor->at, value = dwarf_read_leb128(cursor);
    const uint64_t bits = 7 * (cursor->at - start);
    return bits > 0 && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

/* Eight bytes that name a symbol; NULL if they are a plain number or add to the symbol. */
static const PtxSymbol *dwarf_read_address(DwarfCursor *cursor)
{
    const uint64_t offset = cursor->at;
    if (dwarf_read_fixed(cursor, 8) != 0 || cursor->overrun)
        return NULL;
    return g_hash_table_lookup(cursor->section->symbols, GSIZE_TO_POINTER(offset));
}

static const char *read_string(DwarfCursor *cursor)
{
    const uint64_t start = cursor->at;
    while (dwarf_read_fixed(cursor, 1) != 0)
        continue;
    return cursor->overrun ? NULL : (const char *)cursor->section->bytes->data + start;
}

static DwarfValue read_value(const DwarfUnit *unit, DwarfCursor *cursor, uint64_t form)
{
    DwarfValue value = { .kind = form < G_N_ELEMENTS(forms) ? forms[form].kind : UNKNOWN };
    if (value.kind == UNKNOWN) {
        cursor->overrun = true;
    } else if (value.kind == STRING) {
        value.text = read_string(cursor);
    } else if (value.kind == ADDRESS) {
        value.symbol = dwarf_read_address(cursor);
    } else if (form == FORM_SIGNED) {
        value.number = read_signed_leb128(cursor);
    } else if (value.kind != NOTHING) {
        const unsigned size = value.kind == ABSOLUTE && unit->version > 2 ? 4 : forms[form].size;
        value.number = size ? dwarf_read_fixed(cursor, size) : dwarf_read_leb128(cursor);
        value.number += value.kind == REFERENCE ? unit->start : 0;
        if (value.kind == BLOCK)
            value.block = dwarf_read_block(cursor, value.number);
    }
    return value;
}

/* A member's place is a number, or the expression `plus_uconst number`. */
static uint64_t member_offset(DwarfValue value)
{
    if (value.kind != BLOCK)
        return value.number;
    dwarf_read_fixed(&value.block, 1);
    return dwarf_read_leb128(&value.block);
}

/* A floating constant is a block of its bytes. */
static void set_constant(DwarfEntry *entry, DwarfValue value)
{
    const bool is_bytes = value.kind == BLOCK && value.number <= sizeof entry->constant;
    entry->has_constant = is_bytes || value.kind == NUMBER;
    entry->constant =
        is_bytes ? dwarf_read_fixed(&value.block, (unsigned)value.number) : value.number;
}

static void set_attribute(const DwarfUnit *unit, DwarfEntry *entry, uint64_t name,
                          const DwarfValue *value)
{
    const bool is_number = value->kind == NUMBER;
    if (name == AT_NAME)
        entry->name = value->text;
    else if (name == AT_TYPE)
        entry->type = value->number;
    else if (name == AT_ABSTRACT_ORIGIN || name == AT_SPECIFICATION)
        entry->origin = value->number;
    else if (name == AT_BYTE_SIZE && is_number)
        entry->byte_size = value->number;
    else if ((name == AT_COUNT || name == AT_UPPER_BOUND) && is_number)
        entry->count = value->number + (name == AT_UPPER_BOUND);
    else if (name == AT_MEMBER_LOCATION)
        entry->member_offset = member_offset(*value);
    else if (name == AT_DECLARATION)
        entry->is_declaration = true;
    else if (name == AT_LOW_PC)
        entry->low_pc = value->symbol;
    else if (name == AT_HIGH_PC)
        entry->high_pc = value->symbol;
    else if (name == AT_BIT_SIZE)
        entry->is_bit_field = true;
    else if (name == AT_CONSTANT)
        set_constant(entry, *value);
    else if (name == AT_ENCODING)
        entry->encoding = (uint32_t)value->number;
    else if (name == AT_FILE)
        entry->file = (uint32_t)value->number;
    else if (name == AT_LINE)
        entry->line = (uint32_t)value->number;
    else if (name == AT_LOCATION)
        entry->location =
            is_number ? cursor_at(&unit->sections[SECTION_LOC], value->number) : value->block;
}

/* abbreviation: code tag has-children (attribute form)* 0 0 */
static GHashTable *index_abbreviations(const Section *section)
{
    GHashTable *table = g_hash_table_new(NULL, NULL);
    DwarfCursor cursor = cursor_at(section, 0);
    for (uint64_t code; (code = dwarf_read_leb128(&cursor)) != 0;) {
        g_hash_table_insert(table, GSIZE_TO_POINTER(code), GSIZE_TO_POINTER(cursor.at));
        dwarf_read_leb128(&cursor);
        dwarf_read_fixed(&cursor, 1);
        for (uint64_t attribute = 1; attribute != 0; dwarf_read_leb128(&cursor))
            attribute = dwarf_read_leb128(&cursor);
    }
    return table;
}

/* Returns whether the entry has children. */
static bool read_entry(const DwarfUnit *unit, DwarfCursor *cursor, uint64_t code, DwarfEntry *entry)
{
    const gsize at =
        GPOINTER_TO_SIZE(g_hash_table_lookup(unit->abbreviations, GSIZE_TO_POINTER(code)));
    DwarfCursor plan = cursor_at(&unit->sections[SECTION_ABBREV], at);
    entry->tag = dwarf_read_leb128(&plan);
    const bool has_children = dwarf_read_fixed(&plan, 1);
    for (int i = 0; at != 0 && i < MAX_ATTRIBUTES; i++) {
        const uint64_t name = dwarf_read_leb128(&plan);
        if (name == 0)
            return has_children;
        const DwarfValue value = read_value(unit, cursor, dwarf_read_leb128(&plan));
        set_attribute(unit, entry, name, &value);
    }
    cursor->overrun = true;
    return false;
}

/* unit: length version abbreviation-offset address-size entry* */
static bool read_unit(DwarfUnit *unit, DwarfCursor *info, GArray *entries)
{
    unit->start = info->at;
    DwarfCursor cursor = dwarf_read_block(info, dwarf_read_fixed(info, 4));
    unit->version = dwarf_read_fixed(&cursor, 2);
    if (unit->version > 4 || dwarf_read_fixed(&cursor, 4) != 0 || dwarf_read_fixed(&cursor, 1) != 8)
        return false;
    for (uint32_t depth = 0; cursor.at < cursor.end && !cursor.overrun;) {
        DwarfEntry entry = { .offset = cursor.at, .depth = depth };
        const uint64_t code = dwarf_read_leb128(&cursor);
        if (code == 0) {
            depth -= depth > 0;
            continue;
        }
        depth += read_entry(unit, &cursor, code, &entry);
        if (entry.tag != TAG_ENUMERATOR)
            g_array_append_val(entries, entry);
    }
    return !cursor.overrun;
}

GArray *dwarf_entries(const Section sections[SECTION_COUNT])
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(DwarfEntry));
    g_autoptr(GHashTable) abbreviations = index_abbreviations(&sections[SECTION_ABBREV]);
    DwarfUnit unit = { .sections = sections, .abbreviations = abbreviations };
    for (DwarfCursor info = cursor_at(&sections[SECTION_INFO], 0); info.at < info.end;)
        if (!read_unit(&unit, &info, entries))
            return g_array_set_size(entries, 0);
    return entries;
}

static int compare_offset(const void *key, const void *entry)
{
    const uint64_t a = *(const uint64_t *)key, b = ((const DwarfEntry *)entry)->offset;
    return (a > b) - (a < b);
}

const DwarfEntry *dwarf_find(const GArray *entries, uint64_t offset)
{
    return bsearch(&offset, entries->data, entries->len, sizeof(DwarfEntry), compare_offset);
}

/* DW_OP_regx spells a register's name in the bytes of its number. */
static void spell_register(uint64_t number, char *name)
{
    for (int shift = 56; shift >= 0; shift -= 8)
        if (number >> shift)
            *name++ = (char)(number >> shift & 0xff);
}

/* expression: regx number | addr symbol (plus_uconst number)? | (constu | consts) number
 * stack_value?, and nothing after. */
static DwarfLocation read_expression(DwarfCursor cursor)
{
    DwarfLocation location = { 0 };
    const uint64_t operation = dwarf_read_fixed(&cursor, 1);
    if (operation == OP_REGX) {
        spell_register(dwarf_read_leb128(&cursor), location.holder);
    } else if (operation == OP_ADDR) {
        const PtxSymbol *symbol = dwarf_read_address(&cursor);
        location.variable = symbol ? symbol->variable : NULL;
        if (cursor.at < cursor.end) {
            cursor.overrun |= dwarf_read_fixed(&cursor, 1) != OP_PLUS_UCONST;
            location.offset = dwarf_read_leb128(&cursor);
        }
    } else if (operation == OP_CONSTU || operation == OP_CONSTS) {
        location.is_constant = true;
        location.constant =
            operation == OP_CONSTU ? dwarf_read_leb128(&cursor) : read_signed_leb128(&cursor);
        if (cursor.at < cursor.end)
            cursor.overrun |= dwarf_read_fixed(&cursor, 1) != OP_STACK_VALUE;
    }
    return cursor.at == cursor.end && !cursor.overrun ? location : (DwarfLocation){ 0 };
}

/* list: (from to length expression)* 0 0 */
GArray *dwarf_locations(const DwarfEntry *entry, const Section sections[SECTION_COUNT])
{
    GArray *locations = g_array_new(FALSE, FALSE, sizeof(DwarfLocation));
    DwarfCursor cursor = entry->location;
    DwarfLocation location = { .is_constant = true, .constant = entry->constant };
    if (cursor.section != &sections[SECTION_LOC]) {
        location = cursor.section ? read_expression(cursor) : location;
        return g_array_append_vals(locations, &location, cursor.section || entry->has_constant);
    }
    for (const PtxSymbol *from;
         locations->len < MAX_LIST_ENTRIES && (from = dwarf_read_address(&cursor));) {
        const PtxSymbol *to = dwarf_read_address(&cursor);
        const uint64_t length = dwarf_read_fixed(&cursor, 2);
        location = read_expression(dwarf_read_block(&cursor, length));
        location.from = from;
        location.to = to;
        g_array_append_val(locations, location);
    }
    return locations;
}
