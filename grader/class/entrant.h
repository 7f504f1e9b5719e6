/* One row of the results: a student, or an upload that could be given to none. */
#pragma once

#include "grader/class/overrides.h"
#include "grader/class/owner.h"

typedef struct {
    char *student;        /* the id shown */
    char *key;            /* unique, and the same in a regrade */
    char *file_stem;      /* unique and safe, for the feedback file */
    const char *name;     /* may be "" */
    const Person *person; /* or NULL */

    GPtrArray *uploads;   /* Upload; empty if nothing was handed in */
    GPtrArray *files;     /* Node, of those uploads */
    const char *claim;    /* the id that chose their variant, or NULL */
    GPtrArray *overrides; /* Override: those for everyone, then their own */
    GPtrArray *reviews;   /* of strings: why none of the mark can be trusted */
    GPtrArray *notes;     /* of strings */

    gboolean is_verified; /* the uploader is known apart from the id claimed */
    gboolean is_accepted; /* an override vouches for the id */
} Entrant;

/* Everyone on the roster (which may be NULL) and every upload, sorted by id. The result borrows
 * from all three arguments. Fails for an override that fits nobody, or contradicts another. */
GPtrArray *entrants_make(const GPtrArray *uploads, const Roster *roster, const GPtrArray *overrides,
                         GError **error);

/* The assignment that all of their answers were packed for, or NULL. */
const char *entrant_packed_for(const Entrant *entrant);

/* Appends a formatted string to a list that owns its strings. */
void list_add(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
