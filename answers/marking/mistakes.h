/* Says what went wrong in a wrong number or formula. */
#pragma once

#include "answers/marking/reading.h"

typedef struct {
    const char *id;       /* NULL when the mistake has no name */
    const char *feedback; /* static, or the part's */
    gboolean named_by_author;
} Mistake;

/* Tries the exercise's own named mistakes, and then the slips that any question invites. */
Mistake mistake_find(const Reading *reading);
