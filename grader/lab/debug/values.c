#include "grader/lab/debug/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* ---- Types ---- */

enum { MAX_PARTS = LOGBOOK_VARIABLE_BYTES };

bool value_type_is_real(const PtxType *type)
{
    return type->kind == PTX_TYPE_FLOAT || type->kind == PTX_TYPE_BFLOAT;
}

bool value_type_is_scalar(const PtxType *type)
{
    return type->kind > PTX_TYPE_UNKNOWN && type->kind <= PTX_TYPE_POINTER;
}

const PtxType *value_type_of_integer(uint32_t size, bool is_signed)
{
    static const PtxType types[][2] = {
        { { PTX_TYPE_UNSIGNED, "unsigned char", .size = 1 },
          { PTX_TYPE_SIGNED, "char", .size = 1 } },
        { { PTX_TYPE_UNSIGNED, "unsigned short", .size = 2 },
          { PTX_TYPE_SIGNED, "short", .size = 2 } },
        { { PTX_TYPE_UNSIGNED, "unsigned", .size = 4 }, { PTX_TYPE_SIGNED, "int", .size = 4 } },
        { { PTX_TYPE_UNSIGNED, "unsigned long", .size = 8 },
          { PTX_TYPE_SIGNED, "long", .size = 8 } },
    };
    return &types[__builtin_ctz(size | 8)][is_signed];
}

const PtxType *value_type_of_element(ElementType type)
{
    static const PtxType reals[ELEMENT_COUNT] = {
        [ELEMENT_FLOAT] = { PTX_TYPE_FLOAT, "float", .size = 4 },
        [ELEMENT_DOUBLE] = { PTX_TYPE_FLOAT, "double", .size = 8 },
        [ELEMENT_HALF] = { PTX_TYPE_FLOAT, "__half", .size = 2 },
        [ELEMENT_BF16] = { PTX_TYPE_BFLOAT, "__nv_bfloat16", .size = 2 },
    };
    return element_is_integer(type)
               ? value_type_of_integer(element_size(type),
                                       type == ELEMENT_INT || type == ELEMENT_LONG)
               : &reals[type];
}

/* `*visits` bounds the work, since the members of a union all lie at one offset. */
static void add_parts(GArray *parts, const ValuePart *whole, uint32_t *visits)
{
    const PtxType *type = whole->type;
    if (value_type_is_scalar(type) && whole->offset + type->size <= LOGBOOK_VARIABLE_BYTES)
        g_array_append_vals(parts, whole, 1);
    for (uint32_t i = 0; i < type->count && ++*visits < 4 * MAX_PARTS; i++) {
        const PtxMember *member = type->kind == PTX_TYPE_STRUCT ? &type->members[i] : NULL;
        ValuePart part = *whole;
        part.type = member ? member->type : type->element;
        part.offset += member ? member->offset : i * type->element->size;
        const size_t used = strlen(part.path);
        if (!member)
            g_snprintf(part.path + used, sizeof part.path - used, "[%u]", i);
        else if (member->name)
            g_snprintf(part.path + used, sizeof part.path - used, ".%s", member->name);
        if (part.offset >= LOGBOOK_VARIABLE_BYTES)
            return;
        add_parts(parts, &part, visits);
    }
}

GArray *value_parts(const PtxType *type)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(ValuePart));
    add_parts(parts, &(ValuePart){ .type = type }, &(uint32_t){ 0 });
    return parts;
}

/* ---- Variables ---- */

LaneValues value_of_part(const Logbook *logbook, uint32_t step, const LogbookVariable *variable,
                         const ValuePart *part)
{
    LaneValues values = { .type = part->type };
    EACH_ACTIVE_LANE (l, logbook_step(logbook, step)->live)
        values.known |= (uint32_t)logbook_read_variable(logbook, step, variable, part->offset,
                                                        part->type->size, l, &values.bits[l])
                        << l;
    return values;
}

uint32_t value_differences(const LaneValues *a, const LaneValues *b, uint32_t lanes)
{
    uint32_t differing = a->known ^ b->known;
    EACH_ACTIVE_LANE (l, a->known & b->known)
        differing |= (uint32_t)(a->bits[l] != b->bits[l]) << l;
    return differing & lanes;
}

/* ---- Text ---- */

static char *format_real(double value, int figures)
{
    char format[8], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", figures);
    return g_strdup(g_ascii_formatd(text, sizeof text, format, value));
}

static char *real_text(const PtxType *type, double value, int width)
{
    if (!isfinite(value))
        return g_strdup(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    const bool is_whole = value == floor(value) && fabs(value) < 1e15;
    int figures = is_whole ? DBL_DIG : 1;
    g_autofree char *text = format_real(value, figures);
    while (type->size == 8 ? g_ascii_strtod(text, NULL) != value
                           : (float)g_ascii_strtod(text, NULL) != (float)value) {
        g_free(text);
        text = format_real(value, ++figures);
    }
    while (width && (int)strlen(text) > width && figures > 1) {
        g_free(text);
        text = format_real(value, --figures);
    }
    return g_steal_pointer(&text);
}

static char *pointer_text(const Logbook *logbook, uint64_t address)
{
    const LogbookArray *kept = logbook_array_near(logbook, address);
    if (kept) {
        const CellGrid grid = grid_of(kept);
        const int64_t offset = (int64_t)(address - kept->array.base), size = grid.element->size;
        if (offset % size)
            return g_strdup_printf("%s%+" PRId64 " bytes", grid.name, offset);
        return g_strdup_printf("&%s[%" PRId64 "]", grid.name, offset / size);
    }
    for (guint i = 0; i < logbook->code->locals->len; i++) {
        const Array *local = &g_array_index(logbook->code->locals, Array, i);
        if (address - local->base < local->size) {
            g_autofree char *element =
                array_describe_element(local, (int64_t)(address - local->base), 4);
            return g_strconcat("&", element, NULL);
        }
    }
    return address ? g_strdup_printf("0x%" PRIx64, address) : g_strdup("null");
}

char *value_text(const Logbook *logbook, const PtxType *type, uint64_t bits, int width)
{
    const uint32_t spare = 64 - 8 * type->size;
    if (value_type_is_real(type))
        return real_text(type, ptx_number(type, bits), width);
    if (type->kind == PTX_TYPE_POINTER)
        return pointer_text(logbook, bits);
    if (type->kind == PTX_TYPE_BOOL)
        return g_strdup(bits << spare ? "1" : "0");
    if (type->kind == PTX_TYPE_SIGNED)
        return g_strdup_printf("%" PRId64, (int64_t)(bits << spare) >> spare);
    return g_strdup_printf("%" PRIu64, bits << spare >> spare);
}

/* ---- Arrays ---- */

/* A struct whose numbers are all alike, such as float4, is shown as those; any other as words. */
static const PtxType *cell_type(const PtxType *element)
{
    if (value_type_is_scalar(element))
        return element;
    g_autoptr(GArray) parts = value_parts(element);
    const ValuePart *all = (const ValuePart *)(void *)parts->data;
    bool are_alike = parts->len > 0 && parts->len * all[0].type->size == element->size;
    for (guint i = 1; are_alike && i < parts->len; i++)
        are_alike =
            all[i].type->kind == all[0].type->kind && all[i].type->size == all[0].type->size;
    return are_alike ? all[0].type : value_type_of_integer(element->size % 4 ? 1 : 4, false);
}

CellGrid grid_of(const LogbookArray *kept)
{
    const Array *array = &kept->array;
    const PtxType *element = kept->type;
    uint32_t columns = 0;
    for (uint32_t rank = 0; element && element->kind == PTX_TYPE_ARRAY; element = element->element)
        columns = rank++ || element->size < array->size ? element->count : 0;
    if (!element || element->size == 0) {
        const uint32_t size = array->source.element_size          ? array->source.element_size
                              : array->size == 8 && array->symbol ? 8
                                                                  : 4;
        element = kept->is_read_as_real && (size == 4 || size == 8)
                      ? value_type_of_element(size == 8 ? ELEMENT_DOUBLE : ELEMENT_FLOAT)
                      : value_type_of_integer((uint32_t)MIN(size, array->size), true);
    }
    const PtxType *cell = cell_type(element);
    const uint32_t per_column = array->columns ? MAX(array->source.element_size, 1) : element->size;
    return (CellGrid){
        .kept = kept,
        .name = array->is_allocated && kept->parameter ? kept->parameter : array->source.name,
        .element = element,
        .cell = cell,
        .count = array->size / cell->size,
        .columns = (uint32_t)((uint64_t)(array->columns ? array->columns : columns) * per_column /
                              cell->size),
    };
}

const LogbookArray *grid_find(const Logbook *logbook, const char *name)
{
    const LogbookArray *found = NULL;
    for (guint i = logbook->arrays->len; i-- > 0;) {
        const LogbookArray *kept = logbook->arrays->pdata[i];
        if (g_strcmp0(kept->parameter, name) == 0)
            return kept;
        found = g_str_equal(kept->array.source.name, name) ? kept : found;
    }
    return found;
}

bool grid_read(const CellGrid *grid, uint64_t index, uint64_t *bits)
{
    return index < grid->count &&
           logbook_read_array(grid->kept, index * grid->cell->size, grid->cell->size, bits);
}

char *grid_name_cell(const CellGrid *grid, int64_t index)
{
    Array array = grid->kept->array;
    array.source.name = grid->name;
    array.source.element_size = grid->element->size;
    if (grid->columns && (array.columns || array.source.n_dims == 2)) {
        array.source.n_dims = 2;
        array.source.dims[1] =
            (uint32_t)((uint64_t)grid->columns * grid->cell->size / grid->element->size);
        array.columns = 0;
    }
    const int64_t offset = index * grid->cell->size;
    g_autofree char *element = array_describe_element(&array, offset, grid->element->size);
    g_autoptr(GArray) parts = value_parts(grid->element);
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, ValuePart, i).offset == offset % grid->element->size)
            return g_strconcat(element, g_array_index(parts, ValuePart, i).path, NULL);
    return g_steal_pointer(&element);
}

typedef struct {
    CellHistory *cells;
    uint64_t first, end;
    uint32_t width, stride, cell_size;
} CellWindow;

static void note_lane(const CellWindow *window, const LogbookAccess *access, uint32_t lane,
                      bool is_now)
{
    const uint32_t first = access->offsets[lane] / window->cell_size;
    const uint32_t last = (access->offsets[lane] + access->size - 1) / window->cell_size;
    for (uint64_t index = MAX(first, window->first); index <= last && index < window->end;
         index++) {
        const uint32_t at = (uint32_t)(index - window->first), column = at % window->stride;
        if (column >= window->width)
            continue;
        CellHistory *cell = &window->cells[at / window->stride * window->width + column];
        CellTouch *touch = access->kind == ACCESS_READ ? &cell->reader : &cell->writer;
        if (is_now) {
            *(access->kind == ACCESS_READ ? &cell->reading : &cell->writing) |= 1U << lane;
        } else {
            *touch = (CellTouch){ access->place, access->step };
            touch->place.lane = (uint8_t)lane;
        }
    }
}

CellHistory *grid_history(const CellGrid *grid, uint32_t step, uint64_t first, uint32_t n_rows,
                          uint32_t width, uint32_t stride)
{
    const CellWindow window = { g_new0(CellHistory, (gsize)n_rows * width + 1),
                                first,
                                first + (uint64_t)n_rows * stride,
                                width,
                                stride,
                                grid->cell->size };
    const GArray *accesses = grid->kept->accesses;
    for (guint i = 0; i < accesses->len; i++) {
        const LogbookAccess *access = &g_array_index(accesses, LogbookAccess, i);
        EACH_ACTIVE_LANE (l, access->time <= step || access->step == step ? access->mask : 0)
            note_lane(&window, access, l, access->step == step);
    }
    return window.cells;
}
