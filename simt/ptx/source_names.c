#include "simt/ptx/parser.h"

#include "simt/ptx/dwarf.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_TYPE_LINKS = 32, MAX_RANK = 16, MAX_NAME = 256 };
enum { MAX_FIELD_STEPS = 2048 };

typedef struct {
    PtxParser *parser;
    const GArray *entries;
    const PtxFunction *function; /* the one whose entries are being read, or NULL */
    uint32_t function_depth;
    GHashTable *registers; /* its registers by name */
    GArray *parameters;    /* PtxSourceName */
    GHashTable *locals;    /* a depot to its GArray of PtxLocal */
    GHashTable *shapes;    /* "name size" of a shared array to its PtxSourceName */
    DwarfTypes *types;
} NameReader;

/* A variable's name and shape, and its size in bytes, which is 0 when unknown. */
typedef struct {
    PtxSourceName source;
    uint64_t size;
} Described;

static bool is_alias(const DwarfEntry *type)
{
    return type->tag == TAG_TYPEDEF || type->tag == TAG_CONST || type->tag == TAG_VOLATILE ||
           type->tag == TAG_RESTRICT;
}

static const DwarfEntry *bare_type(const NameReader *reader, uint64_t offset)
{
    for (int i = 0; i < MAX_TYPE_LINKS; i++) {
        const DwarfEntry *type = dwarf_find(reader->entries, offset);
        if (!type || !is_alias(type))
            return type;
        offset = type->type;
    }
    return NULL;
}

static bool is_pointer(const DwarfEntry *type)
{
    return type && (type->tag == TAG_POINTER || type->tag == TAG_REFERENCE);
}

/* Of any type but an array. */
static uint32_t plain_size(const DwarfEntry *type)
{
    if (is_pointer(type))
        return sizeof(uint64_t);
    return type && type->byte_size <= UINT32_MAX ? type->byte_size : 0;
}

/* Collects the extents of an array, and of the arrays it is made of. Returns the element type. */
static const DwarfEntry *array_extents(const NameReader *reader, const DwarfEntry *type,
                                       uint32_t extents[MAX_RANK], uint32_t *rank)
{
    const DwarfEntry *end = &g_array_index(reader->entries, DwarfEntry, reader->entries->len);
    for (; type && type->tag == TAG_ARRAY; type = bare_type(reader, type->type)) {
        const DwarfEntry *range = type + 1;
        for (; range < end && range->tag == TAG_SUBRANGE; range++) {
            if (*rank == MAX_RANK)
                return NULL;
            extents[(*rank)++] = range->count <= INT32_MAX ? range->count : 0;
        }
        if (range == type + 1)
            return NULL;
    }
    return type;
}

static const char *keep_name(const NameReader *reader, const char *name)
{
    return arena_string(reader->parser->arena, name, strnlen(name, MAX_NAME));
}

static void name_type(const NameReader *reader, uint64_t offset, PtxSourceName *source)
{
    const DwarfEntry *type = dwarf_find(reader->entries, offset);
    for (int i = 0; type && i < MAX_TYPE_LINKS; i++) {
        if (!is_alias(type) && !is_pointer(type) && type->tag != TAG_ARRAY)
            break;
        source->indirections += is_pointer(type);
        source->is_const = type->tag == TAG_CONST || (source->is_const && !is_pointer(type));
        type = dwarf_find(reader->entries, type->type);
    }
    source->type_name = type && type->name ? keep_name(reader, type->name) : "";
}

static void describe_type(const NameReader *reader, uint64_t offset, Described *described)
{
    uint32_t extents[MAX_RANK], rank = 0;
    const DwarfEntry *element = array_extents(reader, bare_type(reader, offset), extents, &rank);
    PtxSourceName *source = &described->source;
    name_type(reader, offset, source);
    source->type = dwarf_type(reader->types, offset);
    described->size = source->element_size = plain_size(element);
    for (uint32_t i = 0; i < rank; i++)
        if (!g_uint64_checked_mul(&described->size, described->size, extents[i]))
            described->size = 0;
    if (described->size && rank <= G_N_ELEMENTS(source->dims)) {
        source->n_dims = rank;
        memcpy(source->dims, extents, rank * sizeof *extents);
    }
    if (rank == 0 && is_pointer(element))
        source->element_size =
            plain_size(array_extents(reader, bare_type(reader, element->type), extents, &rank));
}

/* An inlined variable has its name and type in the entry it came from. */
static Described describe(const NameReader *reader, const DwarfEntry *entry)
{
    const DwarfEntry *origin = entry->origin ? dwarf_find(reader->entries, entry->origin) : NULL;
    const char *name = entry->name || !origin ? entry->name : origin->name;
    Described described = { 0 };
    if (name && *name)
        described.source.name = mangle_plain_name(reader->parser->arena, keep_name(reader, name));
    describe_type(reader, entry->type || !origin ? entry->type : origin->type, &described);
    return described;
}

/* The 16-bit floating types are structs, but are written as one number. */
static bool has_fields(const DwarfEntry *type)
{
    return type && (type->tag == TAG_STRUCT || type->tag == TAG_CLASS || type->tag == TAG_UNION) &&
           g_strcmp0(type->name, "__half") != 0 && g_strcmp0(type->name, "__nv_bfloat16") != 0;
}

/* Adds the fields of a member or a parameter that lies at `offset`. A union has its first member's.
 * `*steps` bounds the work, whatever the DWARF says. */
static void add_fields(const NameReader *reader, const DwarfEntry *entry, uint64_t offset,
                       GArray *fields, uint32_t *steps)
{
    uint32_t extents[MAX_RANK], rank = 0;
    const DwarfEntry *type = array_extents(reader, bare_type(reader, entry->type), extents, &rank);
    const Described whole = describe(reader, entry);
    const uint32_t size = plain_size(type);
    for (uint64_t at = 0; size && at < whole.size && ++*steps <= MAX_FIELD_STEPS; at += size) {
        if (!has_fields(type))
            g_array_append_vals(fields, &(PtxLocal){ whole.source, offset + at, size }, 1);
        for (const DwarfEntry *member = type + 1;
             has_fields(type) && dwarf_is_inside(reader->entries, member, type); member++) {
            if (member->depth != type->depth + 1 || member->is_declaration ||
                (member->tag != TAG_MEMBER && member->tag != TAG_INHERITANCE))
                continue;
            add_fields(reader, member, offset + at + member->member_offset, fields, steps);
            if (type->tag == TAG_UNION)
                break;
        }
    }
}

static void describe_fields(const NameReader *reader, const DwarfEntry *parameter,
                            PtxSourceName *source)
{
    if (!has_fields(bare_type(reader, parameter->type)))
        return;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(PtxLocal));
    uint32_t steps = 0;
    add_fields(reader, parameter, 0, fields, &steps);
    if (steps > MAX_FIELD_STEPS || fields->len == 0)
        return;
    const gsize bytes = fields->len * sizeof(PtxLocal);
    source->fields = memcpy(arena_alloc(reader->parser->arena, bytes), fields->data, bytes);
    source->n_fields = fields->len;
}

static void add_local(const NameReader *reader, PtxVariable *depot, uint64_t offset,
                      const Described *described)
{
    if (described->size == 0 || depot->size > UINT32_MAX || offset > depot->size ||
        described->size > depot->size - offset)
        return;
    GArray *locals = g_hash_table_lookup(reader->locals, depot);
    if (!locals) {
        locals = g_array_new(FALSE, FALSE, sizeof(PtxLocal));
        g_hash_table_insert(reader->locals, depot, locals);
    }
    g_array_append_vals(locals, &(PtxLocal){ described->source, offset, described->size }, 1);
}

static void apply_location(const NameReader *reader, const DwarfLocation *location,
                           const Described *described)
{
    PtxVariable *holder = g_hash_table_lookup(reader->registers, location->holder);
    PtxVariable *variable = location->variable;
    if (holder && !holder->source.name)
        holder->source = described->source;
    else if (variable && variable->space == PTX_LOCAL)
        add_local(reader, variable, location->offset, described);
    else if (variable && location->offset == 0 && described->source.name)
        variable->source = described->source;
}

static void enter_function(NameReader *reader, const DwarfEntry *entry, GHashTable *seen)
{
    PtxFunction *function = entry->low_pc ? entry->low_pc->function : NULL;
    if (!function || !g_hash_table_add(seen, (gpointer)function))
        return;
    reader->function = function;
    reader->function_depth = entry->depth;
    for (uint32_t i = 0; i < function->n_variables; i++)
        if (function->variables[i]->space == PTX_REG)
            g_hash_table_insert(reader->registers, (gpointer)function->variables[i]->name,
                                (gpointer)function->variables[i]);
    if (function->line)
        scopes_attach(reader->parser, reader->types, entry, function, reader->registers);
}

/* Parameters are matched by position, so only when the source has as many as the PTX. */
static void leave_function(NameReader *reader)
{
    const PtxFunction *function = g_steal_pointer(&reader->function);
    if (function && function->n_parameters == reader->parameters->len)
        for (uint32_t i = 0; i < function->n_parameters; i++)
            ((PtxVariable *)function->parameters[i])->source =
                g_array_index(reader->parameters, PtxSourceName, i);
    g_array_set_size(reader->parameters, 0);
    g_hash_table_remove_all(reader->registers);
}

/* Shared arrays are matched by name and size, so two such of different shapes get neither. */
static void lend_shape(const NameReader *reader, const DwarfEntry *entry)
{
    const DwarfEntry *pointer = bare_type(reader, entry->type);
    if (!is_pointer(pointer))
        return;
    Described array = { 0 };
    describe_type(reader, pointer->type, &array);
    g_autofree char *key =
        g_strdup_printf("%s %" PRIu64, entry->name + strlen(PTX_SHAPE_PREFIX), array.size);
    PtxSourceName *shape = g_hash_table_lookup(reader->shapes, key);
    if (!shape)
        g_hash_table_insert(reader->shapes, g_steal_pointer(&key),
                            g_memdup2(&array.source, sizeof array.source));
    else if (memcmp(shape->dims, array.source.dims, sizeof shape->dims) != 0)
        *shape = (PtxSourceName){ 0 };
}

static void borrow_shape(G_GNUC_UNUSED gpointer name, gpointer symbol, gpointer shapes)
{
    PtxVariable *variable = ((PtxSymbol *)symbol)->variable;
    if (!variable || variable->space != PTX_SHARED || !variable->source.name ||
        variable->source.element_size)
        return;
    g_autofree char *key = g_strdup_printf("%s %" PRIu64, variable->source.name, variable->size);
    const PtxSourceName *shape = g_hash_table_lookup(shapes, key);
    if (shape) {
        const char *plain_name = variable->source.name;
        variable->source = *shape;
        variable->source.name = plain_name;
    }
}

static void read_variable(NameReader *reader, const DwarfEntry *entry)
{
    const bool is_own_parameter = entry->tag == TAG_PARAMETER && reader->function &&
                                  entry->depth == reader->function_depth + 1;
    if (!is_own_parameter && !entry->location.section)
        return;
    Described described = describe(reader, entry);
    if (is_own_parameter && reader->function->is_kernel)
        describe_fields(reader, entry, &described.source);
    if (is_own_parameter)
        g_array_append_val(reader->parameters, described.source);
    g_autoptr(GArray) locations = dwarf_locations(entry, reader->parser->sections);
    for (guint i = 0; i < locations->len; i++)
        apply_location(reader, &g_array_index(locations, DwarfLocation, i), &described);
}

static int compare_locals(const void *left, const void *right)
{
    const PtxLocal *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : (a->size > b->size) - (a->size < b->size);
}

/* Of variables that share bytes, one is kept if all have the same extent, and otherwise none. */
static void keep_locals(gpointer key, gpointer value, gpointer arena)
{
    PtxVariable *depot = key;
    GArray *found = value;
    g_array_sort(found, compare_locals);
    const PtxLocal *all = &g_array_index(found, PtxLocal, 0);
    PtxLocal *kept = arena_zeroed(arena, found->len * sizeof *kept);
    for (guint first = 0, next; first < found->len; first = next) {
        uint32_t end = all[first].offset + all[first].size;
        for (next = first + 1; next < found->len && all[next].offset < end; next++)
            end = MAX(end, all[next].offset + all[next].size);
        if (compare_locals(&all[first], &all[next - 1]) == 0)
            kept[depot->n_locals++] = all[first];
    }
    depot->locals = kept;
}

void source_names_attach(PtxParser *parser)
{
    g_autoptr(GArray) entries = dwarf_entries(parser->sections);
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(PtxSourceName));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) registers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) locals =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    DwarfTypes types = { entries, parser->arena, made, 0 };
    NameReader reader = { parser, entries, NULL, 0, registers, parameters, locals, shapes, &types };
    for (guint i = 0; i < entries->len; i++) {
        const DwarfEntry *entry = &g_array_index(entries, DwarfEntry, i);
        if (reader.function && entry->depth <= reader.function_depth)
            leave_function(&reader);
        if (entry->tag == TAG_SUBPROGRAM && !reader.function)
            enter_function(&reader, entry, seen);
        else if (entry->name && g_str_has_prefix(entry->name, PTX_SHAPE_PREFIX))
            lend_shape(&reader, entry);
        else if (entry->tag == TAG_VARIABLE || entry->tag == TAG_PARAMETER)
            read_variable(&reader, entry);
    }
    leave_function(&reader);
    g_hash_table_foreach(locals, keep_locals, parser->arena);
    g_hash_table_foreach(parser->symbols, borrow_shape, shapes);
}
