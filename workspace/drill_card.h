/* What is stored about one skill, under "drills"."skills" in progress.json:
 *   {"stability": 2.3, "difficulty": 2.1, "last": 1798896000, "due": 1799068800, "reviews": 1,
 *    "lapses": 0, "exercise": "vector-grid"} */
#pragma once

#include "workspace/drill.h"
#include "workspace/fsrs.h"

/* How the skill stands at `now`. `skill` must live as long as the Course. */
SkillMastery drill_card_mastery(const Course *course, const Workspace *workspace, const char *skill,
                                gint64 now);

/* Stores a review of each of the item's skills. */
gboolean drill_card_review(Workspace *workspace, const Item *item, FsrsRating rating, gint64 now,
                           GError **error);
