/* Accounts for the files of a submission that were not marked. One that could hold what the marked
 * files lack sends those items to review, by name. Any other is named in a note, unless it is
 * plainly not work. */
#pragma once

#include "grader/class/marking/score_item.h"

/* `scores` has an entry for each of the plan's items, and `kernels` is from kernel_files_choose.
 * Sets `held` in the former, and adds to the record's reviews and notes. */
void unread_files_check(const Plan *plan, const Marker *marker, const GArray *kernels,
                        ItemScore *scores);
