/* Tries an item's variants as students would meet them. Needs no compiler. */
#pragma once

#include "grader/author/review.h"

enum { WANTED_VARIANTS = 200 };

/* Loads the item and tries variants 0 to `count` - 1. The caller owns the result. */
Review *review_variants(Course *course, const char *id, guint count);

/* Advice for each file in exercises/ that course.json does not list. The caller owns the result. */
GPtrArray *review_unlisted(const Course *course, GError **error);
