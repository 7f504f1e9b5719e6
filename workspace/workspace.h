/* workspace/ keeps one learner's work on one course, in a folder that holds answers.json
 * (answers.h), progress.json and labs/ (labfiles.h). session.h finds the course and its
 * workspace, drill.h schedules practice, and submit.h packs the work into the zip that is handed
 * in.
 *
 * Every change takes the workspace's lock, reads the file afresh, and replaces it atomically and
 * durably before returning: an accepted answer survives kill -9, and two instances lose nothing.
 * A file that cannot be read (damaged, a newer format, another course's) is never overwritten.
 * Reading is from memory and never waits. A Workspace is for one thread. */
#pragma once

#include "workspace/answers.h"

typedef struct Workspace Workspace;

/* Reads the workspace in `folder`, which need not exist and is created by the first change. */
Workspace *workspace_open(const char *folder, const char *course_id, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

const char *workspace_folder(const Workspace *workspace);

/* Takes in what other instances stored. On failure the earlier state stays. */
gboolean workspace_reload(Workspace *workspace, GError **error);

/* Everything that the getters below return is borrowed until the next change or reload. */

/* The student id, trimmed and case-folded, or NULL when none is set (variant 0). */
const char *workspace_student(const Workspace *workspace);

/* Sets the id. The answers so far are kept under the old id, and those given earlier under the
 * new id come back. Refuses an id that is blank, too long or holds control characters. */
gboolean workspace_set_student(Workspace *workspace, const char *id, GError **error);

/* answers.json, to read with answers.h. */
const cJSON *workspace_answers(const Workspace *workspace);

/* What was typed for a part, and whether it answers the question whose hash is `question`. */
StoredAnswer workspace_answer(const Workspace *workspace, const char *exercise, const char *part,
                              const char *question);

/* Stores `typed` as it is. `question` is the hash of the question that was asked. Fails, storing
 * nothing, if another instance has changed the student id since the question was drawn. */
gboolean workspace_store_answer(Workspace *workspace, const char *exercise, const char *part,
                                const char *typed, const char *question, GError **error);

/* A named section of progress.json ("tui", "drills"): an object, or NULL before its first
 * change. */
const cJSON *workspace_section(const Workspace *workspace, const char *name);

/* Changes the section in place. It is fresh from the disk, and an empty object at first. Change
 * only the keys concerned, so that those of other instances and later releases survive. */
typedef void (*SectionEdit)(cJSON *section, gpointer data);

/* Reads, edits and replaces one section under the lock. */
gboolean workspace_edit_section(Workspace *workspace, const char *name, SectionEdit edit,
                                gpointer data, GError **error);
