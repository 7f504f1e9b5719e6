/* A course in a temporary folder. To keep tests readable, their JSON has ' for " and ~ for '. */
#pragma once

#include "course/question.h"

#define ONE_ITEM "'units': [{'id': 'unit', 'title': 'U', 'items': ['ex']}]"

typedef struct {
    char *dir;
    Course *course; /* once loaded */
} ScratchCourse;

/* `settings` and `exercise` are the members of course.json and of exercises/ex.json, apart from the
 * format, id and title. */
ScratchCourse *scratch_course_new(const char *settings, const char *exercise);
void scratch_course_free(ScratchCourse *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchCourse, scratch_course_free)

void scratch_course_put(const ScratchCourse *scratch, const char *path, const char *text);
void scratch_course_put_item(const ScratchCourse *scratch, const char *id, const char *members);

/* Loads the course afresh, and gives its item "ex". */
const Item *scratch_course_item(ScratchCourse *scratch, GError **error);

/* A variant of "ex", loading the course if need be; a failure fails the test. */
Question *scratch_course_draw(ScratchCourse *scratch, Variant variant);
