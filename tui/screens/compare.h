/* Runs side by side. */
#pragma once

#include "base/document/document.h"
#include "base/json.h"

typedef struct {
    const char *name;
    const cJSON *run; /* as from runs.h; a NULL one gets no column */
} NamedRun;

/* A row for each metric that any of them has. */
void compare_write(Document *document, const NamedRun *runs, guint count);
