/* Follow-through: an answer worked correctly from the learner's own earlier ones. */
#pragma once

#include "answers/marking/reading.h"

/* Whether `reading`, which is not the true answer, follows from `earlier` (as in mark_part).
 * `cause` gets the first earlier part that was answered wrongly, or NULL when the earlier answers
 * were right and only their rounding was carried on. */
gboolean follow_through(const Reading *reading, const char *const *earlier, const Part **cause);
