/* Runs side by side. */
#pragma once

#include "base/json.h"
#include "tui/widgets/doc.h"

typedef struct {
    const char *name;
    const cJSON *run; /* as from runs.h; a NULL one gets no column */
} NamedRun;

/* A row for each metric that any of them has. */
void compare_lay_out(Doc *doc, const NamedRun *runs, guint count);
