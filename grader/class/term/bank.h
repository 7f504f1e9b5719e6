/* The bank of late days. No file holds a balance: it is the course's allowance less what the marks
 * of the earlier assignments say was spent, so a regrade of one of those corrects it. */
#pragma once

#include "grader/class/term/marks.h"

typedef struct LateBank LateBank;

/* The bank as it stands before `assignment`, or after them all if that is NULL. Assignments follow
 * their deadlines, or else their order in course.json. The result borrows the arguments. */
LateBank *late_bank_new(const Course *course, const Assignment *assignment, const GPtrArray *marks);
void late_bank_free(LateBank *bank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LateBank, late_bank_free)

/* The days left to the student with these ids; or NaN, and in `*why` a reason for the caller to
 * free. Any thread may call it. */
double late_bank_days_left(const LateBank *bank, const GPtrArray *ids, char **why);
