/* How one learner is getting on in one course. This folder joins what the workspace stores with the
 * marks and verdicts that it earns, for the TUI and for `list` and `run`. A Study holds the
 * learner's drawn questions, parsed labs and ungraded notes. attempt.h follows their work on one
 * question, runs.h remembers their kernels' results, and standing.h sums up each item. */
#pragma once

#include "course/library.h"
#include "course/question.h"
#include "grader/lab/spec/lab.h"
#include "workspace/session.h"

typedef struct Study Study;

/* Borrows the session. */
Study *study_new(Session *session);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

const Session *study_session(const Study *study);
Course *study_course(const Study *study);
Workspace *study_workspace(const Study *study);
Library *study_library(const Study *study);
Variant study_variant(const Study *study);

/* Takes in what other programs have stored. */
gboolean study_reload(Study *study, GError **error);

/* Both live as long as the study. The question is drawn for the present student. */
const Question *study_question(Study *study, const Item *item, GError **error);
const Lab *study_lab(Study *study, const Item *item, GError **error);

/* Notes are the "tui" section of progress.json, each under "<topic>/<subject>". They hold nothing
 * that is graded, so they are kept in memory until study_save_notes. */

/* NULL if there is none. Borrowed until the workspace or the note next changes. */
const cJSON *study_note(const Study *study, const char *topic, const char *subject);

/* Takes `value`. */
void study_set_note(Study *study, const char *topic, const char *subject, cJSON *value);

gboolean study_has_unsaved_notes(const Study *study);

/* Notes that could not be saved are tried again with the next one that is set. */
gboolean study_save_notes(Study *study, GError **error);
