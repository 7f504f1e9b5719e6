/* How far the learner has got with an item. */
#pragma once

#include "grader/study/study.h"

typedef enum { KERNEL_NONE, KERNEL_NOT_RUN, KERNEL_FAILS, KERNEL_RIGHT, KERNEL_PASSES } KernelState;

typedef struct {
    const Item *item;                 /* NULL if its file cannot be read */
    guint answered, settled, changed; /* parts */
    KernelState kernel;               /* of the lab's file as it now is */
    const char *medal;                /* of the lab's fastest run, or NULL */
    gboolean started, done;
} Standing;

Standing standing_of(Study *study, const char *item_id);

/* The first item after `item` on the map that is not done, going round to the start; or NULL. */
const Item *standing_next(Study *study, const Item *item);

/* The assignment with the nearest deadline still to come, or NULL. */
const Assignment *standing_next_due(const Course *course);
