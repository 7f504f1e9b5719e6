/* One student's work: everything that they uploaded, with the overrides that apply to them. Each
 * submission becomes a row of the gradebook. There is one for everyone on the roster, and one
 * for each upload that belongs to nobody on it. */
#pragma once

#include "base/list.h"
#include "grader/class/students/overrides.h"
#include "grader/class/students/owner.h"

typedef struct {
    char *student;        /* the id shown */
    char *key;            /* unique, and the same in a regrade */
    char *file_stem;      /* unique and safe, for the feedback file */
    const char *name;     /* may be "" */
    const Person *person; /* or NULL */
    const Team *team;     /* the group whose work it is, or NULL */

    GPtrArray *uploads;    /* Upload; empty if nothing was handed in */
    GPtrArray *files;      /* Node, of those uploads */
    GPtrArray *superseded; /* Node, of their earlier Blackboard attempts */
    const char *stated_id; /* the id in their answers, which chose their variant; or NULL */
    GPtrArray *overrides;  /* Override: those for everyone, then their own */
    GPtrArray *reviews;    /* of strings: why none of the mark can be trusted */
    GPtrArray *notes;      /* of strings */

    gboolean is_verified; /* we know the uploader from more than the stated id */
    gboolean is_accepted; /* an override accepts the upload, whatever id it states */
    gboolean is_bare;     /* it is kernels alone, and the system says whose they are */
} Submission;

/* Everyone on the roster (which may be NULL) and every upload, sorted by id. The result borrows
 * from all three arguments. Fails for an override that fits nobody, or contradicts another. */
GPtrArray *submissions_gather(const GPtrArray *uploads, const Roster *roster,
                              const GPtrArray *overrides, GError **error);

/* The assignment that all of their answers were packed for, or NULL. */
const char *submission_packed_for(const Submission *submission);

/* Every id that the student is known by, once each. The caller owns the list, which borrows them.
 */
GPtrArray *submission_ids(const Submission *submission);

/* A safe file name for a student, unlike those that it gave before with the same `taken`, a table
 * that owns its string keys. The caller owns the result. */
char *student_file_stem(GHashTable *taken, const char *student);
