/* Answers "why is this element wrong?".
 *
 * A Lineage says what went into the element. That is written out as terms (terms.h), and set beside
 * the terms that the reference gives it. A term that is missing is then followed forwards, to where
 * it was left. Weights are compared only if the terms add up to the value that was really stored;
 * otherwise all that is said is which inputs arrived. */
#pragma once

#include "grader/lab/debug/case.h"

typedef struct {
    char *text;            /* a sentence or two */
    RunPlace place;        /* where to see it happen; may be nowhere */
    uint64_t base, offset; /* the cell that is written there; 0 if none is */
    bool is_cause;         /* it tells of a difference from the reference */
} WhyFact;

typedef struct {
    char *element;         /* "C[1][2]" */
    uint64_t base, offset; /* its place */
    char *outcome;         /* "C[1][2] is 14, and should be 26."; NULL without a reference */
    GArray *facts;         /* WhyFact; the first says who stored it */
    char *table;           /* inputs, expected and actual, as lines of ASCII; or NULL */
    bool is_telling;       /* it says more than that nothing happened */
} Why;

/* `answers`, which may be NULL, must have been tried. */
Why *why_explain(const Lineage *lineage, const LabCase *answers, uint64_t base, uint64_t offset,
                 const gint *cancel);
void why_free(Why *why);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Why, why_free)

static inline const WhyFact *why_fact(const Why *why, guint index)
{
    return &g_array_index(why->facts, WhyFact, index);
}

/* The fact whose place is most worth looking at, or NULL if none has a place. */
const WhyFact *why_main_fact(const Why *why);

/* All the facts as one paragraph. The caller frees it. */
char *why_text(const Why *why);
