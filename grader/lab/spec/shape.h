/* Reading, drawing and ordering shapes. */
#pragma once

#include "grader/lab/spec/lab.h"

/* Reads sizes between x, *, commas or a multiplication sign. Returns how many, or 0 and an error
 * for more than `capacity` or for anything but whole numbers from 1 to 2^31 - 1. */
uint32_t sizes_parse(const char *text, uint32_t *sizes, uint32_t capacity, GError **error);

/* Reads "20..60 x 16..256/16 x 8": per dimension a size, or a range with an optional step. */
gboolean shape_range_parse(const Lab *lab, const char *text, ShapeRange *range, GError **error);

Shape shape_range_draw(const ShapeRange *range, uint64_t *random_state);

/* Orders Shapes by the product of their sizes; 0 only for equal ones. */
gint shape_compare(gconstpointer a, gconstpointer b);
