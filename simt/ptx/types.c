/* Turns the types that DWARF describes into PtxTypes. */
#include "simt/ptx/dwarf.h"

#include "simt/alu/format.h"

#include <string.h>

enum { ENCODING_BOOL = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, ENCODING_SIGNED_CHAR = 6 };
enum { MAX_TYPE_DEPTH = 32, MAX_TYPE_NAME = 200, MAX_TYPE_BYTES = 1 << 30 };

/* The compiler makes a member of this name for each base class. */
#define BASE_CLASS_PREFIX "__b_"

static const PtxType unknown = { .name = "void" };

static const char *join(const DwarfTypes *types, const char *first, const char *second)
{
    g_autofree char *name = g_strconcat(first, second, NULL);
    return arena_string(types->arena, name, strnlen(name, MAX_TYPE_NAME));
}

static PtxTypeKind base_kind(const DwarfEntry *entry)
{
    const uint64_t size = entry->byte_size;
    if (size == 0 || size > sizeof(uint64_t) || size & (size - 1))
        return PTX_TYPE_UNKNOWN;
    if (entry->encoding == ENCODING_FLOAT)
        return size > 1 ? PTX_TYPE_FLOAT : PTX_TYPE_UNKNOWN;
    if (entry->encoding == ENCODING_BOOL)
        return PTX_TYPE_BOOL;
    return entry->tag == TAG_ENUMERATION || entry->encoding == ENCODING_SIGNED ||
                   entry->encoding == ENCODING_SIGNED_CHAR
               ? PTX_TYPE_SIGNED
               : PTX_TYPE_UNSIGNED;
}

/* The new extent goes before those that the element has: float[8] becomes float[4][8]. */
static PtxType array_of(const DwarfTypes *types, const PtxType *element, uint64_t count)
{
    count = count <= MAX_TYPE_BYTES / MAX(element->size, 1) ? count : 0;
    const int stem = (int)strcspn(element->name, "[");
    g_autofree char *head = g_strdup_printf("%.*s[%u]", stem, element->name, (unsigned)count);
    return (PtxType){ PTX_TYPE_ARRAY,
                      join(types, head, element->name + stem),
                      (uint32_t)count * element->size,
                      (uint32_t)count,
                      element,
                      NULL };
}

/* One entry can give several extents, the outermost first. */
static PtxType make_array(DwarfTypes *types, const DwarfEntry *entry)
{
    const DwarfEntry *range = entry + 1;
    while (dwarf_is_inside(types->entries, range, entry) && range->tag == TAG_SUBRANGE &&
           range - entry < MAX_TYPE_DEPTH)
        range++;
    PtxType type = *dwarf_type(types, entry->type);
    while (--range > entry)
        type = array_of(types, arena_copy(types->arena, &type, sizeof type), range->count);
    return type;
}

/* The 16-bit floating types are structs, but are shown as one number. */
static PtxType make_struct(DwarfTypes *types, const DwarfEntry *entry, PtxType type)
{
    const bool is_half = g_str_equal(type.name, "__half");
    if (type.size == 2 && (is_half || g_str_equal(type.name, "__nv_bfloat16"))) {
        type.kind = is_half ? PTX_TYPE_FLOAT : PTX_TYPE_BFLOAT;
        return type;
    }
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(PtxMember));
    for (const DwarfEntry *child = entry + 1; dwarf_is_inside(types->entries, child, entry);
         child++) {
        if (child->depth != entry->depth + 1 || child->is_declaration ||
            (child->tag != TAG_MEMBER && child->tag != TAG_INHERITANCE))
            continue;
        const bool is_named = child->name && !g_str_has_prefix(child->name, BASE_CLASS_PREFIX);
        if (is_named && g_str_has_prefix(child->name, "__"))
            continue; /* a library's own business */
        const PtxMember member = { is_named ? join(types, child->name, "") : NULL,
                                   dwarf_type(types, child->type), (uint32_t)child->member_offset };
        if (member.type->size && member.type->size <= type.size && !child->is_bit_field &&
            child->member_offset <= type.size - member.type->size)
            g_array_append_val(members, member);
    }
    type.kind = PTX_TYPE_STRUCT;
    type.count = members->len;
    type.members = arena_copy(types->arena, members->data, members->len * sizeof(PtxMember));
    return type;
}

static PtxType make_pointer(DwarfTypes *types, const DwarfEntry *entry)
{
    const PtxType *element = dwarf_type(types, entry->type);
    const char *sign = entry->tag == TAG_REFERENCE ? " &" : " *";
    return (PtxType){ PTX_TYPE_POINTER,
                      join(types, element->name, sign + (element->kind == PTX_TYPE_POINTER)),
                      sizeof(uint64_t), .element = element };
}

static PtxType make_type(DwarfTypes *types, const DwarfEntry *entry)
{
    PtxType type = { .name = join(types, entry->name ? entry->name : "struct", ""),
                     .size = (uint32_t)MIN(entry->byte_size, MAX_TYPE_BYTES) };
    switch (entry->tag) {
    case TAG_BASE:
    case TAG_ENUMERATION:
        type.kind = base_kind(entry);
        return type;
    case TAG_POINTER:
    case TAG_REFERENCE:
        return make_pointer(types, entry);
    case TAG_ARRAY:
        return make_array(types, entry);
    case TAG_STRUCT:
    case TAG_CLASS:
    case TAG_UNION:
        return make_struct(types, entry, type);
    case TAG_TYPEDEF:
    case TAG_CONST:
    case TAG_VOLATILE:
    case TAG_RESTRICT:
        type = *dwarf_type(types, entry->type);
        type.name = entry->name ? join(types, entry->name, "") : type.name;
        return type;
    default:
        return unknown;
    }
}

/* A type that leads back to itself finds `unknown` there, so the result is always a finite tree. */
const PtxType *dwarf_type(DwarfTypes *types, uint64_t offset)
{
    const PtxType *known = g_hash_table_lookup(types->made, GSIZE_TO_POINTER(offset));
    const DwarfEntry *entry = known ? NULL : dwarf_find(types->entries, offset);
    if (!entry || types->depth == MAX_TYPE_DEPTH)
        return known ? known : &unknown;
    g_hash_table_insert(types->made, GSIZE_TO_POINTER(offset), (gpointer)&unknown);
    types->depth++;
    const PtxType made = make_type(types, entry);
    types->depth--;
    PtxType *type = arena_copy(types->arena, &made, sizeof made);
    g_hash_table_insert(types->made, GSIZE_TO_POINTER(offset), type);
    return type;
}

double ptx_number(const PtxType *type, uint64_t bits)
{
    const uint32_t spare = 64 - 8 * CLAMP(type->size, 1, 8);
    if (type->kind == PTX_TYPE_SIGNED)
        return (double)((int64_t)(bits << spare) >> spare);
    bits = bits << spare >> spare;
    if (type->kind == PTX_TYPE_BOOL)
        return bits != 0;
    if (type->kind == PTX_TYPE_FLOAT)
        return format_value(type->size == 8   ? TYPE_F64
                            : type->size == 4 ? TYPE_F32
                                              : TYPE_F16,
                            bits);
    return type->kind == PTX_TYPE_BFLOAT ? format_value(TYPE_BF16, bits) : (double)bits;
}
