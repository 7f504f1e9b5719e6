/* The course and the workspace that a command works on. */
#pragma once

#include "workspace/workspace.h"

typedef struct Course Course;

typedef struct {
    Course *course;
    Workspace *workspace;
} Session;

/* Loads the course in `course_dir` (--course); if that is NULL, the one that `init --course`
 * remembered; else the built-in one. For commands that need no workspace. */
Course *session_load_course(const char *course_dir, GError **error);

/* That course, and its workspace: $WARPTUTOR_HOME, or ~/warptutor-work/<course id>. Writes
 * nothing. */
Session *session_open(const char *course_dir, GError **error);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* Makes `course_dir` the course of later commands; NULL goes back to the built-in one. */
gboolean session_remember_course(const char *course_dir, GError **error);
