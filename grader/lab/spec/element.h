/* The types of a lab's numbers, and their bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ELEMENT_FLOAT,
    ELEMENT_INT,
    ELEMENT_BF16,
    ELEMENT_HALF,
    ELEMENT_DOUBLE,
    ELEMENT_UNSIGNED,
    ELEMENT_BYTE,
    ELEMENT_LONG,
    ELEMENT_COUNT,
} ElementType;

/* Room for one element of any type. */
typedef union {
    uint64_t bits;
    float single;
    double wide;
    uint32_t word;
    uint16_t half;
} ElementValue;

/* Reads our name ("bf16") or CUDA's ("__nv_bfloat16", "unsigned int", "size_t"). */
bool element_type_parse(const char *name, ElementType *type);

/* The same, or a vector type such as "uchar3". Returns how many numbers make one value of it, from
 * 1 to 4, or 0 if there is no such type. */
uint32_t element_vector_parse(const char *name, ElementType *type);

/* "float" for a width of 1, and otherwise CUDA's vector type: "uchar3". The caller frees it. */
char *element_vector_name(ElementType type, uint32_t width);

const char *element_type_name(ElementType type);
const char *element_cuda_name(ElementType type);
uint32_t element_size(ElementType type);
bool element_is_integer(ElementType type);

/* The significant figures with which a message prints a value of the type. */
int element_figures(ElementType type);

/* Half the distance from 1 to the next value: 2^-24 for float, 0 for an integer. */
double element_roundoff(ElementType type);

double element_get(ElementType type, const void *array, size_t index);

/* Rounds to nearest; an integer type truncates and wraps. */
void element_set(ElementType type, void *array, size_t index, double value);
