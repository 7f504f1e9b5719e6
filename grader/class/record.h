/* One student's result: all that the gradebooks and the report need. */
#pragma once

#include "base/json.h"

typedef enum { STATUS_GRADED, STATUS_MISSING, STATUS_REVIEW, STATUS_COUNT } Status;

/* How each part went, one letter for each in the order of the items. */
typedef enum {
    OUTCOME_RIGHT = 'r', /* by follow-through too */
    OUTCOME_PARTLY = 'p',
    OUTCOME_WRONG = 'w',
    OUTCOME_BLANK = '-',
} PartOutcome;

#define RECORD_TEXTS(X)                                             \
    X(key) /* unique, and the same in a regrade */                  \
    X(student)                                                      \
    X(name)                                                         \
    X(source)    /* where their work was found */                   \
    X(feedback)  /* the name of their file; "" if they have none */ \
    X(work)      /* a hash of what they handed in */                \
    X(decisions) /* the overrides that apply to them */             \
    X(standing)  /* their mark in the export, or "" */              \
    X(outcomes)

/* Of strings. */
#define RECORD_LISTS(X)                                             \
    X(reviews) /* the reasons, when the status is review */         \
    X(notes)                                                        \
    X(mistakes) /* "gemm-work.flops fma-once" */                    \
    X(kernels)  /* "gemm-tiled race 5be1..." (0 if it is common) */ \
    X(cells)    /* their identity on the sheet to upload */

#define AS_TEXT(name) char *name;
#define AS_LIST(name) GPtrArray *name;
typedef struct {
    guint order; /* in the whole class */
    Status status;
    gboolean late, excused;
    double total;   /* NaN unless graded */
    double *points; /* by item; NaN where there is no mark */
    guint n_items;
    RECORD_TEXTS(AS_TEXT)
    RECORD_LISTS(AS_LIST)
} Record;
#undef AS_TEXT
#undef AS_LIST

/* A missing student's, with NULL texts for the caller to fill. */
Record *record_new(guint n_items);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

cJSON *record_to_json(const Record *record);
Record *record_from_json(const cJSON *json, guint n_items);

/* "graded", "missing" or "review". */
const char *status_name(Status status);

/* Whether it is anything but plainly graded. */
gboolean record_is_remarkable(const Record *record);

/* The reviews and then the notes, with `separator` between them. The caller owns the result. */
char *record_remarks(const Record *record, const char *separator);
