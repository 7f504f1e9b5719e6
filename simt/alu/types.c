#include "simt/alu/types.h"

#include <string.h>

#define AS_ROW(id, name, bits, class, is_signed, exponent, fraction, element) \
    [TYPE_##id] = { name, { bits, class, is_signed }, exponent, fraction, TYPE_##element },
const TypeInfo type_info[TYPE_COUNT] = { TYPES(AS_ROW) };

Type type_named(const char *name)
{
    for (Type type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (name[0] == type_info[type].name[0] && strcmp(name, type_info[type].name) == 0)
            return type;
    return TYPE_NONE;
}

uint64_t type_saturate(Type type, Exact value)
{
    Exact highest = low_mask(type_bits(type) - type_is_signed(type));
    Exact lowest = type_is_signed(type) ? -highest - 1 : 0;
    return (uint64_t)(value < lowest ? lowest : value > highest ? highest : value);
}
