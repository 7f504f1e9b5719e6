/* What a sitting may drill, and which of it comes next. */
#pragma once

#include "workspace/drill.h"

typedef struct {
    const char *id;
    GPtrArray *items; /* the exercises that practise it: const Item * */
    guint drawn;      /* in this sitting */
} DrillSkill;

/* An array of DrillSkill in course order, for `scope` as in drill_new. It may be empty. The caller
 * owns it. */
GArray *drill_pool_new(Course *course, const char *scope, GError **error);

/* The next skill of a pool that is not empty. `previous`, the exercise just drilled or NULL, has
 * its skills put last. `reason` is as in drill_reason. */
DrillSkill *drill_pool_choose(GArray *pool, const Workspace *workspace, const Item *previous,
                              gint64 now, const char **reason);

/* The learner's own variant of the item, or NULL if it cannot be drawn. */
Question *drill_own_question(const Item *item, const Workspace *workspace);
