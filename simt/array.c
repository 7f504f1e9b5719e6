#include "simt/array.h"

#include "simt/observers/observers.h"

#include <inttypes.h>
#include <string.h>

Array *array_new(Space space, uint64_t base, uint64_t size, bool has_contents)
{
    Array *array = g_new0(Array, 1);
    *array = (Array){ .base = base, .size = size, .space = space };
    if (has_contents) {
        const size_t padded = (size_t)size + ARRAY_SLACK;
        array->data = memset(g_malloc(padded), POISON, padded);
        array->state = memset(g_malloc(padded), STATE_NEVER_WRITTEN, padded);
    }
    return array;
}

void array_release(Array *array)
{
    g_clear_pointer(&array->data, g_free);
    g_clear_pointer(&array->state, g_free);
    g_clear_pointer(&array->sparse, sparse_free);
    g_free((void *)array->owners);
    array->owners = NULL;
    g_free((void *)array->saved_in);
    array->saved_in = NULL;
    g_clear_pointer(&array->shadow, shadow_free);
    array->is_freed = true;
}

void array_write(Array *array, uint64_t offset, uint32_t size, const void *bytes,
                 const uint8_t *states)
{
    if (array->sparse) {
        sparse_write(array->sparse, offset, size, bytes, states);
        return;
    }
    memcpy(array->data + offset, bytes, size);
    if (states)
        memcpy(array->state + offset, states, size);
    else
        memset(array->state + offset, STATE_WRITTEN, size);
}

void array_set(Array *array, uint64_t offset, uint64_t size, uint8_t value)
{
    if (array->sparse) {
        sparse_set(array->sparse, offset, size, value);
        return;
    }
    memset(array->data + offset, value, size);
    memset(array->state + offset, STATE_WRITTEN, size);
}

void array_initialise(Array *array, const PtxVariable *variable)
{
    if (variable->initial)
        array_write(array, 0, (uint32_t)MIN(variable->initial_size, array->size), variable->initial,
                    NULL);
    for (uint32_t i = 0; i < variable->n_relocations; i++) {
        const PtxRelocation *to = &variable->relocations[i];
        const uint64_t address =
            (uint64_t)to->addend +
            (to->function ? code_function_address(to->function, array->space == SPACE_HOST)
                          : code_variable_address(to->variable, array->space == SPACE_HOST));
        if (array->size >= sizeof address && to->offset <= array->size - sizeof address)
            array_write(array, to->offset, sizeof address, &address, NULL);
    }
}

static uint64_t stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t bytes_hash(uint64_t hash, const void *data, uint64_t size)
{
    const uint8_t *bytes = data;
    uint64_t lanes[4] = { 1, 2, 3, 4 }, at = 0; /* which the processor works on side by side */
    for (; at + sizeof lanes <= size; at += sizeof lanes) {
        uint64_t words[4];
        memcpy(words, bytes + at, sizeof words);
        for (int i = 0; i < 4; i++)
            lanes[i] = stir(lanes[i], words[i]);
    }
    for (int i = 0; i < 4; i++)
        hash = stir(hash, lanes[i]);
    for (; at < size; at++)
        hash = stir(hash, bytes[at]);
    return hash;
}

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static uint32_t element_bytes(const Array *array, uint32_t fallback)
{
    return array->source.element_size ? array->source.element_size : MAX(fallback, 1);
}

static bool is_scalar(const Array *array, uint32_t element_size)
{
    return array->source.n_dims == 0 && !array->columns && array->symbol &&
           array->size == element_bytes(array, element_size);
}

char *array_describe_element(const Array *array, int64_t offset, uint32_t element_size)
{
    int64_t index = floor_divide(offset, element_bytes(array, element_size));
    if (index == 0 && is_scalar(array, element_size))
        return g_strdup(array->source.name);
    GString *text = g_string_new(NULL);
    for (uint32_t d = array->source.n_dims; d > 1 && index >= 0; d--) {
        const int64_t extent = MAX(array->source.dims[d - 1], 1);
        g_autofree char *inner = g_strdup_printf("[%" PRId64 "]", index % extent);
        g_string_prepend(text, inner);
        index /= extent;
    }
    g_autofree char *outer = g_strdup_printf("%s[%" PRId64 "]", array->source.name, index);
    g_string_prepend(text, outer);
    if (array->columns && index >= 0)
        g_string_append_printf(text, " (row %" PRId64 ", column %" PRId64 ")",
                               index / array->columns, index % array->columns);
    return g_string_free(text, FALSE);
}

char *array_describe_extent(const Array *array, uint32_t element_size)
{
    const char *name = array->source.name;
    const uint64_t count = array->size / element_bytes(array, element_size);
    if (array->columns)
        return g_strdup_printf("%s, which is %" PRIu64 " x %u", name, count / array->columns,
                               array->columns);
    if (array->source.n_dims < 2)
        return g_strdup_printf("%s, which has %" PRIu64 " element%s (%" PRIu64 " byte%s)", name,
                               count, count == 1 ? "" : "s", array->size,
                               array->size == 1 ? "" : "s");
    GString *text = g_string_new(name);
    for (uint32_t d = 0; d < array->source.n_dims; d++)
        g_string_append_printf(text, d ? " x %u" : ", which is %u", array->source.dims[d]);
    return g_string_free(text, FALSE);
}

FindingFacts array_facts(const Array *array, Symptom symptom, int64_t offset, uint32_t element_size)
{
    FindingFacts facts = {
        .symptom = symptom,
        .memory = ARRAY_OTHER,
        .address = array->base,
        .array_size = array->size,
        .element_size = array->source.element_size ? array->source.element_size : element_size,
        .offset = offset,
    };
    g_strlcpy(facts.array, array->source.name, sizeof facts.array);
    if (array->space == SPACE_SHARED)
        facts.memory = ARRAY_SHARED;
    else if (array->space == SPACE_LOCAL)
        facts.memory = ARRAY_LOCAL;
    else if (array->is_allocated)
        facts.memory = ARRAY_ALLOCATED;
    else if (array->is_output || array_is_input(array))
        facts.memory = array->is_output ? ARRAY_OUTPUT : ARRAY_INPUT;
    return facts;
}
