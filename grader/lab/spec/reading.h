/* The parts of lab_parse that have files of their own. Private to this folder. */
#pragma once

#include "grader/lab/spec/lab.h"

/* An expression over the dimensions. A NULL `fallback` makes it required. */
const char *lab_read_formula(const Lab *lab, const Field *field, const char *fallback);

/* A shape at which the lab's arrays take at most `max_bytes`. */
Shape lab_read_shape(const Lab *lab, const Field *field, uint64_t max_bytes);

void lab_read_parameters(Lab *lab, const Field *root);
void lab_read_cases(Lab *lab, const Field *root);
