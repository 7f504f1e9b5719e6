/* The answers.json document, as a workspace keeps it and as a submission brings it. */
#pragma once

#include "base/json.h"

enum { STORED_FORMAT = 1, MAX_STUDENT_ID_BYTES = 200 };

typedef struct {
    const char *typed;    /* borrowed from the document; NULL when there is no answer */
    gboolean changed;     /* it was given to a question that has changed since: ask again */
    const char *question; /* the hash of the question it was given to, or NULL */
} StoredAnswer;

/* An empty document. `student` may be NULL. */
cJSON *answers_new(const char *course_id, const char *student);

/* Checks the format version of any stored file. Errors start with `name`. */
gboolean stored_format_check(const cJSON *file, const char *name, GError **error);

/* Checks the version, the shape and the course; a document that names no course passes. */
gboolean answers_check(const cJSON *answers, const char *name, const char *course_id,
                       GError **error);

/* `question` is the hash of the question as it is now. An answer stored without a hash, or a
 * NULL `question`, counts as unchanged. */
StoredAnswer answers_get(const cJSON *answers, const char *exercise, const char *part,
                         const char *question);

/* `question` may be NULL. An answer to a question that has changed moves to "superseded". */
void answers_set(cJSON *answers, const char *exercise, const char *part, const char *typed,
                 const char *question);

/* Files the answers under the present id in "earlier", and brings back those of `student`. */
void answers_switch_student(cJSON *answers, const char *student);

/* `id` trimmed, case-folded and composed, or NULL if it is NULL or blank. The caller owns it. */
char *student_id_fold(const char *id);
