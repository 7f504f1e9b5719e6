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
    OUTCOME_WAITING = '?', /* for a mark by hand */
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
    X(team)      /* the group whose work it is, or "" */            \
    X(outcomes)

/* Of strings. */
#define RECORD_LISTS(X)                                                       \
    X(reviews) /* the reasons, when the status is review */                   \
    X(notes)                                                                  \
    X(mistakes) /* "gemm-work.flops fma-once" */                              \
    X(ids)      /* all that they are known by, folded */                      \
    X(files)    /* their documents to mark by hand, in the folder of marks */ \
    X(cells)    /* their identity on the sheet to upload */

/* NaN where there is none, or it is not known. */
#define RECORD_DAYS(X)                                    \
    X(days_late)                                          \
    X(bank_before) /* the late days that they had left */ \
    X(bank_set)    /* the same, if an override said so */ \
    X(bank_spent)

/* Of JSON objects.
 *
 * A kernel has `lab`, `verdict` ("unchanged" for a starter), `source` and `notes` (listing.h). It
 * may have `fingerprint` (similar/fingerprint.h), and the predicted `seconds` with `confident`.
 *
 * A case is one decision that waits for a person. Its `item` is what a row of the overrides would
 * name, and its `kind` is one of those below. It has `reasons`, and may have `points` (as
 * computed), `max`, `title`, `text` (the feedback so far), `lab`, `choices` [{text, value,
 * source}], and for a written part `prompt`, `solution`, `rubric` [{id, text, points}], `answer`
 * and `files`. */
#define RECORD_ARRAYS(X) X(labs) X(cases)

#define CASE_UPLOAD "upload" /* the whole submission, or whose it is */
#define CASE_LATE "late"
#define CASE_ITEM "item" /* an exercise, a lab, its kernel or a part */
#define CASE_WRITTEN "written"

/* One student's result: all that the gradebooks and the report need. */
#define AS_TEXT(name) char *name;
#define AS_LIST(name) GPtrArray *name;
#define AS_DAYS(name) double name;
#define AS_ARRAY(name) cJSON *name;
typedef struct {
    guint order; /* in the whole class */
    Status status;
    gboolean late, excused;
    gboolean is_total_set; /* by an override, so that lateness does not count */
    double total;          /* NaN unless graded */
    double *points;        /* by item; NaN where there is no mark */
    guint n_items;
    RECORD_TEXTS(AS_TEXT)
    RECORD_LISTS(AS_LIST)
    RECORD_DAYS(AS_DAYS)
    RECORD_ARRAYS(AS_ARRAY)
} Record;
#undef AS_TEXT
#undef AS_LIST
#undef AS_DAYS
#undef AS_ARRAY

/* A missing student's, with NULL texts for the caller to fill. */
Record *record_new(guint n_items);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* The result borrows from the record. */
cJSON *record_to_json(const Record *record);
Record *record_from_json(const cJSON *json, guint n_items);

/* The record's entry in `labs` for this lab, or NULL. */
const cJSON *record_kernel(const Record *record, const char *lab);

/* Adds a reason to the case about `item`, which is opened if it is new, and returns the case. */
cJSON *record_open_case(Record *record, const char *item, const char *kind, const char *reason);

/* Offers `value` for the case's row of the overrides. Returns the choice, which the case owns. */
cJSON *case_add_choice(cJSON *opened, const char *text, const char *value);

/* Sends the whole submission to review. */
void record_hold(Record *record, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "graded", "missing" or "review". */
const char *status_name(Status status);

/* "handed in 2 days late, using 1 from the bank". The caller owns the result. */
char *record_lateness(const Record *record);

/* Whether it is anything but plainly graded. */
gboolean record_is_remarkable(const Record *record);

/* The reviews and then the notes, with `separator` between them. The caller owns the result. */
char *record_remarks(const Record *record, const char *separator);

enum { MAX_SHARDS = 10000 };

/* `run` holds:
 *   format, title, course, assignment, max    what was graded, and what a total is out of
 *   items [{id, title, points, parts, speed_table}]
 *   known [{lab, kind, name, source, ...}]    other kernels to compare with, until that is done
 *   wording {"item.part[ mistake]": text}     for the report
 *   sheet {header, points, ...}               the sheet to upload, if there was a roster
 *   program, compiler, course_digest          the versions; no compiler if there were no kernels
 *   late_penalty, overrides                   a percentage; the file to read again in a regrade
 *   options {roster, due, ...}                what a regrade takes over
 *   paths, is_merged                          what was graded, for `review` to grade again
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

/* Each id of a student -> their Record, or NULL for an id that several have. The caller owns it. */
GHashTable *results_index(const Results *results);

/* A text of the run, "" when it has none. */
const char *results_text(const Results *results, const char *key);

typedef struct {
    guint count[STATUS_COUNT], late, noted; /* `noted` are graded and have notes */
    double mean, median;                    /* of those graded; NaN if there are none */
} Summary;

Summary results_summary(const Results *results);
