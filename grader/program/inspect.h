/* Looks into one launch of a program that has run, from the snapshot that it left. Any thread may
 * call these. */
#pragma once

#include "grader/lab/debug/debug.h"
#include "grader/lab/profile/profile.h"

typedef struct {
    const cJSON *outcome;
    const char *snapshots; /* the Execution's folder */
    guint launch;          /* an index into the outcome's `launches` */
    const Device *device;  /* it must outlast the result */
    const gint *cancel;
} Inspection;

/* Each gives NULL, with an input error, if the launch has no snapshot. */
Profile *inspect_profile(const Inspection *inspection, GError **error);

/* Builds the launch's files with -G. Of a long launch, it keeps only some blocks. */
Debuggee *inspect_debug(const Inspection *inspection, GError **error);
