/* A finished grading run, or one shard of it. Every output is made from this alone, which is why
 * merged shards equal a single run. */
#pragma once

#include "grader/class/record.h"

enum { MAX_SHARDS = 10000 };

/* `run` holds:
 *   format, title, course, assignment, max    what was graded, and what a total is out of
 *   items [{id, title, points, parts}]
 *   wording {"item.part[ mistake]": text}     for the report
 *   sheet {header, points, ...}               the sheet to upload, if there was a roster
 *   program, compiler, course_digest          the versions; no compiler if there were no kernels
 *   late_penalty, overrides                   a percentage; the file to read again in a regrade
 *   overrides_hash                            of that file
 *   students, shard, shards, inputs           the whole class's size, and a hash of all it rests on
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
