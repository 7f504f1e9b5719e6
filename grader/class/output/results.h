/* The results of a grading run, or of one shard of it: a record for each student, and a
 * description of the run. Every sheet and the report are made from these alone, which is why
 * merged shards equal a single run. */
#pragma once

#include "base/json.h"

/* Marks are kept to two decimals. */
double points_round(double points);

typedef struct {
    char text[32];
} PointsText;

/* "7", "7.5" or "7.33"; "" for NaN. */
PointsText points_text(double points);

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
    X(comment)   /* their feedback in the export, or "" */          \
    X(outcomes)

/* Of strings. */
#define RECORD_LISTS(X)                                             \
    X(reviews) /* the reasons, when the status is review */         \
    X(notes)                                                        \
    X(mistakes) /* "gemm-work.flops fma-once" */                    \
    X(kernels)  /* "gemm-tiled race 5be1..." (0 if it is common) */ \
    X(cells)    /* their identity on the sheet to upload */

/* One student's result: all that the gradebooks and the report need. */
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

enum { MAX_SHARDS = 10000 };

/* `run` holds:
 *   format, title, course, assignment, max    what was graded, and what a total is out of
 *   items [{id, title, points, parts}]
 *   wording {"item.part[ mistake]": text}     for the report
 *   sheet {header, points, ...}               the sheet to upload, if there was a roster
 *   program, compiler, course_digest          the versions; no compiler if there were no kernels
 *   late_penalty, overrides                   a percentage; the file to read again in a regrade
 *   options {roster, due, ...}                what a regrade takes over
 *   overrides_hash                            of that file
 *   students, shard, shards, inputs           the whole class's size, and a hash of all it rests on
 *   remarks, forgets, penalty_given           of a shard, for `merge` to repeat or check
 *   written {name: hash}                      of the sheets, to notice the instructor's edits */
typedef struct {
    cJSON *run;
    GPtrArray *records; /* Record, in order */
} Results;

/* Takes `run`. */
Results *results_new(cJSON *run);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* One JSON object a line: the run, then each record. A missing file sets G_FILE_ERROR_NOENT. */
Results *results_load(const char *path, GError **error);
gboolean results_save(const Results *results, const char *path, GError **error);

/* A text of the run, "" when it has none. */
const char *results_text(const Results *results, const char *key);

typedef struct {
    guint count[STATUS_COUNT], late, noted; /* `noted` are graded and have notes */
    double mean, median;                    /* of those graded; NaN if there are none */
} Summary;

Summary results_summary(const Results *results);
