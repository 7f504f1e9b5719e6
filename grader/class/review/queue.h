/* Everything in a folder of marks that waits for a person, one case at a time.
 *
 * Deciding a case writes rows of overrides.csv and nothing else, so the marks change only when the
 * class is graded again. Until then a decision can be changed or taken back. */
#pragma once

#include "grader/class/output/results.h"
#include "grader/class/review/decisions.h"

typedef struct {
    const cJSON *json;   /* as output/results.h describes a case */
    GPtrArray *records;  /* of the student, or of every member of their group */
    gboolean is_doubled; /* another record has the same id, so only a path can name the upload */
} ReviewCase;

typedef struct {
    char *folder;
    Results *results;
    GArray *cases;     /* ReviewCase: whole uploads first, and the same question's side by side */
    GArray *decisions; /* Decision: the rows of the file */
} ReviewQueue;

/* Fails unless `folder` holds the marks of a whole class. */
ReviewQueue *review_queue_open(const char *folder, GError **error);
void review_queue_free(ReviewQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReviewQueue, review_queue_free)

gboolean review_case_is(const ReviewCase *reviewed, const char *kind);

/* The row that has decided the case since the class was graded, or NULL. */
const Decision *review_decision(const ReviewQueue *queue, const ReviewCase *reviewed);
guint review_count_open(const ReviewQueue *queue);

/* Each of these replaces the case's earlier decision. */

/* `value` is for a row about the case's own item. */
gboolean review_decide(ReviewQueue *queue, const ReviewCase *reviewed, const char *value,
                       GError **error);

/* Checks what a person typed: points, or for lateness days or the time of handing in. */
gboolean review_decide_typed(ReviewQueue *queue, const ReviewCase *reviewed, const char *typed,
                             GError **error);

/* `owner` is a student's id, or "uploader". */
gboolean review_give_upload(ReviewQueue *queue, const ReviewCase *reviewed, const char *owner,
                            GError **error);

/* Makes this upload the one that counts among the student's. */
gboolean review_use_upload(ReviewQueue *queue, const ReviewCase *reviewed, GError **error);

gboolean review_undo(ReviewQueue *queue, const ReviewCase *reviewed, GError **error);

/* Adds a comment. For a lab, one that starts with a number and a colon is on that line. */
gboolean review_comment(ReviewQueue *queue, const ReviewCase *reviewed, const char *text,
                        GError **error);

/* The comments on the case's item and its lines, as Decision pointers. The caller owns the list. */
GPtrArray *review_comments(const ReviewQueue *queue, const ReviewCase *reviewed);
