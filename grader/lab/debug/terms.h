/* A value as a sum of products of inputs, such as a[0]*b[0] + a[1]*b[1]. Two kernels that add in
 * different orders give the same terms, so these can be set side by side. */
#pragma once

#include "simt/observers/lineage.h"

enum { TERM_MAX_FACTORS = 3 };

typedef struct {
    uint64_t factors[TERM_MAX_FACTORS]; /* the inputs' addresses, in rising order; then zeros */
    double weight;
} InputTerm;

uint32_t term_degree(const InputTerm *term);

/* Orders terms by their factors. */
gint term_compare(gconstpointer left, gconstpointer right);

/* Sorts an array of InputTerm, adds up those that are alike, and drops those that come to 0. */
void terms_collect(GArray *terms);

/* A node's collected terms; a constant is one without factors. NULL if the node is no such sum, or
 * a very long one. The caller owns the result, here and in the next. */
GArray *terms_expand(const Lineage *lineage, uint32_t node);

/* Each input that went into a node, in whatever way, as a term of weight 1. */
GArray *terms_reaching(const Lineage *lineage, uint32_t node);

/* The nodes that hold a term or were computed from one that does, as a flag for each node; or NULL
 * if the run never computed it. The caller frees the result. */
bool *terms_follow(const Lineage *lineage, const InputTerm *term);
