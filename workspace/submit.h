/* Packing a workspace into the zip that an instructor grades. */
#pragma once

#include "workspace/session.h"

enum { MAX_DOCUMENT_BYTES = 32 << 20 }; /* of a file that is marked by hand */

/* Every array holds strings, in course order. */
typedef struct {
    char *path;            /* of the zip, absolute */
    guint n_answers;       /* answers packed */
    GPtrArray *packed;     /* "answers.json", "gemm-tiled.cu", "include/tile.cuh" */
    GPtrArray *unanswered; /* "gemm-work.ridge" */
    GPtrArray *changed;    /* answers packed although their question has changed since */
    GPtrArray *unstarted;  /* ids of labs with no file, or only the unchanged starter */
    GPtrArray *left_out;   /* named variants: "gemm-tiled.wide.cu" */
} Submitted;

/* Writes the zip atomically. `assignment` NULL means the whole course. `out` NULL means
 * <course id>[-<assignment>]-<student>.zip in the current folder. Refuses a workspace without a
 * student id, and an `out` that exists and is not a zip. */
Submitted *submit_pack(const Session *session, const char *assignment, const char *out,
                       GError **error);

/* What submit_pack would do, writing nothing; it needs no student id. */
Submitted *submit_preview(const Session *session, const char *assignment, const char *out,
                          GError **error);
void submitted_free(Submitted *submitted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submitted, submitted_free)
