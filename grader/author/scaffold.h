/* Starts an instructor's course. */
#pragma once

#include "course/course.h"

/* An id made from a folder's name: "CS 149" gives "cs-149". The caller owns the result. */
char *scaffold_id(const char *folder);

/* Writes a new course into `folder`: a copy of `model` under the new id, or, when `model` is NULL,
 * one small exercise to build on. */
gboolean scaffold_course(const Course *model, const char *id, const char *folder, GError **error);
