/* One output's terms beside the reference's. Private to this folder. */
#pragma once

#include "grader/lab/debug/case.h"
#include "grader/lab/debug/terms.h"

typedef struct {
    InputTerm term;   /* its weight means nothing */
    double want, got; /* its weights; 0 where it is absent */
} ContrastRow;

typedef struct {
    const Lineage *lineage;
    const LabCase *answers;
    const CaseBuffer *output; /* NULL if the element is none of a lab's outputs */
    uint64_t index;
    uint32_t root; /* the element's node */
    GArray *rows;  /* ContrastRow; NULL if there is nothing to compare */
    bool is_exact; /* the rows are terms with true weights, and not just the inputs that arrive */
} Contrast;

/* Fills in `rows` and `is_exact`. */
void contrast_make(Contrast *contrast, const gint *cancel);

bool contrast_row_differs(const ContrastRow *row);

/* "A[1][3]" and "A[1][3]*B[3][2]". The caller frees them. */
char *contrast_name_element(const Contrast *contrast, uint64_t address);
char *contrast_name_term(const Contrast *contrast, const InputTerm *term);

/* What a lab's input held at first, and the product of those; NaN if that is not known. */
double contrast_input(const Contrast *contrast, uint64_t address);
double contrast_product(const Contrast *contrast, const InputTerm *term);

/* The lines for Why.table, or NULL. The caller frees them. */
char *contrast_table(const Contrast *contrast);
