/* The instructor's own decisions: a table of student, item, value and note. */
#pragma once

#include "grader/class/download/tree.h"
#include "grader/class/marking/plan.h"
#include "grader/class/table.h"

typedef enum {
    OVERRIDE_POINTS, /* for an item, or one part of it */
    OVERRIDE_FILE,   /* which file is a lab's kernel */
    OVERRIDE_TOTAL,
    OVERRIDE_ADJUST,
    OVERRIDE_LATE,      /* `number` is the days, or infinite for a plain yes */
    OVERRIDE_DUE,       /* a deadline of the student's own */
    OVERRIDE_SUBMITTED, /* when the work was handed in */
    OVERRIDE_BANK,      /* the late days that were left before this assignment */
    OVERRIDE_COMMENT,   /* a note without a mark: on the whole, an item, a part or a line */
    OVERRIDE_EXCUSED,
    OVERRIDE_OWNER,  /* whose upload this is */
    OVERRIDE_USE,    /* which of several uploads or files count */
    OVERRIDE_IGNORE, /* which files are not work */
} OverrideKind;

typedef enum {
    AMOUNT_NUMBER,
    AMOUNT_FULL,   /* all the points */
    AMOUNT_ACCEPT, /* the computed mark, in spite of the reasons for review */
} Amount;

typedef struct {
    OverrideKind kind;
    char *student;           /* folded; NULL for everyone */
    const char *item, *part; /* the course's own strings, or NULL */
    Amount amount;
    double number;         /* points; 1 or 0 for yes or no */
    gboolean is_by_rubric; /* the points come from the lines that `criteria` has as bits */
    guint criteria;
    guint line;   /* of the kernel that a comment is on, or 0 */
    char *value;  /* as written, folded */
    char *note;   /* may be "" */
    char *target; /* the item as written, in lower case */
    char *text;   /* "gemm-work.ridge = full" */
    char *place;  /* "overrides.csv: row 3" */
} Override;

#define OVERRIDES_FILE "overrides.csv" /* in a folder of marks */
#define OVERRIDES_HEADER "student,item,value,note\n"

/* The `part` that stands for a lab's kernel, without its predictions. */
#define KERNEL_PART "kernel"

/* An empty list of Override. */
GPtrArray *overrides_new(void);

/* The file as a table with the columns student, item and value; the note's is optional. */
typedef struct {
    int student, item, value, note;
} OverrideColumns;

Table *overrides_table(const char *path, OverrideColumns *columns, GError **error);

/* Appends the rows of the file. A row for an item outside the plan is an error. */
gboolean overrides_read(GPtrArray *overrides, const char *path, const Plan *plan, GError **error);

/* The last of `overrides` (which may be NULL) with this kind, item and part; or NULL. */
const Override *overrides_find(const GPtrArray *overrides, OverrideKind kind, const char *item,
                               const char *part);

/* Appends a line for each comment on this item and part, either of which may be NULL. */
void overrides_append_comments(GString *text, const char *indent, const GPtrArray *overrides,
                               const char *item, const char *part);

/* The points that it gives, out of `maximum`, in place of `computed`. */
double override_points(const Override *override, double computed, double maximum);

/* Whether the override's value occurs as words in the file's path, in any letter case. */
gboolean file_is_named_by(const Node *file, const Override *override);
