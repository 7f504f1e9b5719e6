/* Function parameters as a learner's file spells them. */
#pragma once

#include "grader/lab/spec/element.h"

typedef struct {
    char name[64]; /* "" if it has none */
    bool is_pointer;
    bool is_known;      /* false for a struct, a typedef or a template's type */
    ElementType type;   /* of the value, or of what it points at */
    char type_name[32]; /* as spelled, without qualifiers */
} Declaration;

/* Reads "const float *__restrict__ A". */
Declaration declaration_parse(const char *text);

/* The Declarations of the first definition of `function`, and the line it is on; NULL if `source`
 * has none. */
GArray *declarations_of(const char *source, const char *function, uint32_t *line);
