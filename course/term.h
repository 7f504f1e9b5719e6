/* What course.json says about running a term: late work, the weeks in which work comes out, the
 * gradebook, and where earlier terms' work is kept. docs/term.md describes each key. */
#pragma once

#include "base/field.h"

typedef struct Course Course;

/* All zeros takes nothing off late work. */
typedef struct {
    double percent_per_day; /* of the mark, for each day or part of one */
    double most_percent;    /* the most that lateness can cost */
    gint64 grace_seconds;   /* after the deadline, during which work is still on time */
    gboolean uses_bank;     /* late days from the student's bank are spent first */
} LatePolicy;

/* Assignments that count equally towards one share of the term's mark. */
typedef struct {
    const char *id, *title;
    double weight;
    const char *const *assignment_ids; /* NULL-terminated */
    guint n_dropped;                   /* how many of each student's lowest marks do not count */
} GradebookGroup;

typedef struct {
    LatePolicy late; /* for an assignment that has none of its own */
    guint bank_days; /* that each student has for the whole term */
    const GradebookGroup *groups;
    guint n_groups;
    const char *const *earlier_folders; /* absolute, NULL-terminated */
    const char *start;                  /* of week 1, as a time; or NULL */
} TermSettings;

/* Reads a date such as 2027-03-05, or a time such as 2027-03-05T17:00, with a space for the T if
 * need be. Without a zone of its own it is on the clock of `like`, or if that is NULL on this
 * machine's. With `is_deadline`, a date or a minute lasts to its end. NULL if it is none of these.
 * The caller owns the result. */
GDateTime *term_time(const char *text, GDateTime *like, gboolean is_deadline);

/* When a week starts, counting from 1; NULL if the course has no "start". The caller owns it. */
GDateTime *term_week(const TermSettings *term, guint week);

/* The rest is for course.c. */

/* "late" and "start", which the assignments and the items depend on. */
void term_read_calendar(TermSettings *term, const Field *root);

/* The "late" of an assignment, whose missing keys are the term's. */
LatePolicy term_read_late(const TermSettings *term, const Field *assignment);

/* A value of "release", in seconds since 1970. */
gint64 term_read_release(const TermSettings *term, const Field *field);

/* "gradebook" and "earlier_terms", once the assignments have been read. */
void term_read_records(TermSettings *term, const Course *course, const Field *root);
