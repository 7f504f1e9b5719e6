#include "grader/lab/spec/element.h"

#include "simt/alu/format.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *cuda_name;
    const char *vector_stem; /* before the digit of its vector types */
    uint32_t size;
    int precision; /* significant bits; 0 for an integer */
} types[ELEMENT_COUNT] = {
    [ELEMENT_FLOAT] = { "float", "float", "float", 4, 24 },
    [ELEMENT_INT] = { "int", "int", "int", 4, 0 },
    [ELEMENT_BF16] = { "bf16", "__nv_bfloat16", "__nv_bfloat16", 2, 8 },
    [ELEMENT_HALF] = { "half", "__half", "__half", 2, 11 },
    [ELEMENT_DOUBLE] = { "double", "double", "double", 8, 53 },
    [ELEMENT_UNSIGNED] = { "unsigned", "unsigned int", "uint", 4, 0 },
    [ELEMENT_BYTE] = { "byte", "unsigned char", "uchar", 1, 0 },
    [ELEMENT_LONG] = { "long", "long long", "longlong", 8, 0 },
};

static const struct {
    const char *name;
    ElementType type;
} aliases[] = {
    { "fp32", ELEMENT_FLOAT },         { "fp16", ELEMENT_HALF },
    { "nv_bfloat16", ELEMENT_BF16 },   { "int32_t", ELEMENT_INT },
    { "uint", ELEMENT_UNSIGNED },      { "uint32_t", ELEMENT_UNSIGNED },
    { "char", ELEMENT_BYTE },          { "signed char", ELEMENT_BYTE },
    { "uchar", ELEMENT_BYTE },         { "uint8_t", ELEMENT_BYTE },
    { "bool", ELEMENT_BYTE },          { "size_t", ELEMENT_LONG },
    { "int64_t", ELEMENT_LONG },       { "uint64_t", ELEMENT_LONG },
    { "unsigned long", ELEMENT_LONG }, { "unsigned long long", ELEMENT_LONG },
};

bool element_type_parse(const char *name, ElementType *type)
{
    for (int i = 0; i < ELEMENT_COUNT; i++)
        if (g_str_equal(name, types[i].name) || g_str_equal(name, types[i].cuda_name)) {
            *type = (ElementType)i;
            return true;
        }
    for (gsize i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(name, aliases[i].name)) {
            *type = aliases[i].type;
            return true;
        }
    return false;
}

uint32_t element_vector_parse(const char *name, ElementType *type)
{
    if (element_type_parse(name, type))
        return 1;
    const size_t length = strlen(name);
    if (length < 2 || name[length - 1] < '2' || name[length - 1] > '4')
        return 0;
    g_autofree char *component = g_strndup(name, length - 1);
    return element_type_parse(component, type) ? (uint32_t)(name[length - 1] - '0') : 0;
}

char *element_vector_name(ElementType type, uint32_t width)
{
    return width > 1 ? g_strdup_printf("%s%u", types[type].vector_stem, width)
                     : g_strdup(types[type].cuda_name);
}

const char *element_type_name(ElementType type)
{
    return types[type].name;
}

const char *element_cuda_name(ElementType type)
{
    return types[type].cuda_name;
}

uint32_t element_size(ElementType type)
{
    return types[type].size;
}

bool element_is_integer(ElementType type)
{
    return types[type].precision == 0;
}

int element_figures(ElementType type)
{
    return type == ELEMENT_DOUBLE || element_is_integer(type) ? 16 : 7;
}

double element_roundoff(ElementType type)
{
    return element_is_integer(type) ? 0 : ldexp(1, -types[type].precision);
}

static Type narrow_format(ElementType type)
{
    return type == ELEMENT_BF16 ? TYPE_BF16 : TYPE_F16;
}

double element_get(ElementType type, const void *array, size_t index)
{
    switch (type) {
    case ELEMENT_FLOAT:
        return ((const float *)array)[index];
    case ELEMENT_DOUBLE:
        return ((const double *)array)[index];
    case ELEMENT_INT:
        return ((const int32_t *)array)[index];
    case ELEMENT_UNSIGNED:
        return ((const uint32_t *)array)[index];
    case ELEMENT_BYTE:
        return ((const uint8_t *)array)[index];
    case ELEMENT_LONG:
        return (double)((const int64_t *)array)[index];
    default:
        return format_value(narrow_format(type), ((const uint16_t *)array)[index]);
    }
}

static int64_t whole(double value)
{
    return fabs(value) < 0x1p63 ? (int64_t)value : 0;
}

void element_set(ElementType type, void *array, size_t index, double value)
{
    switch (type) {
    case ELEMENT_FLOAT:
        ((float *)array)[index] = (float)value;
        break;
    case ELEMENT_DOUBLE:
        ((double *)array)[index] = value;
        break;
    case ELEMENT_INT:
    case ELEMENT_UNSIGNED:
        ((uint32_t *)array)[index] = (uint32_t)whole(value);
        break;
    case ELEMENT_BYTE:
        ((uint8_t *)array)[index] = (uint8_t)whole(value);
        break;
    case ELEMENT_LONG:
        ((int64_t *)array)[index] = whole(value);
        break;
    default:
        ((uint16_t *)array)[index] =
            (uint16_t)format_round(narrow_format(type), value, ROUND_NEAREST);
    }
}
