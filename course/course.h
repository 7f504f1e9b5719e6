/* Loads a course: its units, its items (exercises and labs) and its assignments.
 *
 * course_load reads course.json alone. An item's file is read when it is first asked for, and its
 * expressions and text are compiled then (exercise.h). question.h draws a variant of an item from
 * them: it chooses the parameters for one student and works out the answers.
 *
 * Everything here belongs to the Course and lives as long as it does. A Course, and the questions
 * drawn from it, are for one thread at a time. docs/writing-exercises.md has the file formats. */
#pragma once

#include "base/file_set.h"
#include "course/map.h"
#include "course/term.h"

#define COURSE_FORMAT 1

enum { MAX_COURSE_FILE_BYTES = 4 << 20 };

/* Which numbers a question has. 0 is the one written in the exercise's file. */
typedef guint32 Variant;

typedef struct CourseFiles CourseFiles;
typedef struct Exercise Exercise;

struct CourseUnit {
    const char *id, *title;
    const char *summary;         /* one sentence; may be "" */
    const char *const *item_ids; /* in order, NULL-terminated */
    guint n_items;
};

typedef struct {
    const char *id, *title;
    const char *const *item_ids; /* units expanded, in course order, NULL-terminated */
    guint n_items;
    double points;   /* what the total is scaled to; 0 leaves it as it is */
    const char *due; /* ISO 8601 with a zone, or NULL */
    LatePolicy late;
} Assignment;

struct Course {
    const char *dir; /* absolute */
    const char *id, *title;
    const CourseUnit *units;
    guint n_units;
    const char *const *item_ids; /* of every unit, in order, NULL-terminated */
    guint n_items;
    const MapEntry *map;           /* the same items, in the order that a learner meets them */
    const Assignment *assignments; /* those that course.json names */
    guint n_assignments;
    TermSettings term;
    gboolean students_copy; /* made by `course students`: it has no key to assessed work */
    CourseFiles *files;     /* private */
};

/* An exercise, or a lab when `lab` is set. Its text and parts are in question.h. */
typedef struct {
    Course *course;
    const CourseUnit *unit;
    const char *id, *title;
    const char *path;          /* of its JSON file */
    const char *lesson_path;   /* of its lesson, which need not exist */
    const char *const *skills; /* at least one id, NULL-terminated */
    gboolean assessed;         /* verdicts, hints and solutions stay hidden until grading */
    gboolean has_speed_table;  /* grading compares the class's predicted times for this lab */
    gint64 release;            /* when it comes out, in seconds since 1970; 0 for the start */

    const char *const *part_ids; /* the same in every variant; a lab's are its predictions */
    guint n_parts;
    guint n_written; /* of those, how many a person marks */

    const cJSON *lab;  /* the "lab" object, unread, with course.json's "credit"; or NULL */
    double lab_points; /* for the kernel; 0 for an exercise */
    double points;     /* the parts' and the kernel's together, as the course weighs them */

    Exercise *exercise; /* private */
} Item;

/* Reads `dir`/course.json, or the built-in course's when `dir` is NULL. Errors here and below name
 * the file and the field. */
Course *course_load(const char *dir, GError **error);
void course_free(Course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Course, course_free)

/* Whether the course lists `id`. Reads no file. */
gboolean course_has_item(const Course *course, const char *id);

/* Whether there is an exercise's file for `id`, which the course need not list. */
gboolean course_has_file(const Course *course, const char *id);

/* Fails when the course has no such item, suggesting the nearest, or when its file is bad. */
const Item *course_item(Course *course, const char *id, GError **error);

/* NULL when there is none. */
const CourseUnit *course_unit(const Course *course, const char *id);

/* One that course.json names, or else a list of unit and item ids: "divergence,gemm-tiled". A
 * NULL `id` gives the whole course, under the id "all". */
const Assignment *course_assignment(const Course *course, const char *id, GError **error);

/* The title that course.json gives a skill, or else `id`. */
const char *course_skill_title(const Course *course, const char *id);

/* The paths, from the course's folder and sorted, of course.json and all under exercises/ and
 * kernels/. Hidden files and editors' backups are left out. The caller owns the result. */
GPtrArray *course_contents(const Course *course, GError **error);

/* Those files, read into memory. The caller owns the result. */
FileSet *course_read_files(const Course *course, GError **error);

/* If one of those paths is an exercise's or a lesson's, its id, whether or not a unit lists it;
 * otherwise NULL. The caller owns the result. */
char *course_file_id(const Course *course, const char *path);

/* SHA-256, in hex, of every file that a mark can depend on. The caller owns the result. */
char *course_digest(const Course *course, GError **error);

/* Whether it is a lab with "puzzle" set. This saves reading the files that a lab names. */
gboolean item_is_puzzle(const Item *item);

/* "exercise", "lab" or "puzzle". */
const char *item_kind(const Item *item);

/* The lesson in Markdown, "" when there is none. The caller owns the result. */
char *item_lesson(const Item *item, GError **error);

#define GLOSSARY_PATH "exercises/glossary.md"

/* The text of that file, or "" when there is none. If the course has an item called "glossary", the
 * file is that item's lesson instead. The caller owns the result. */
char *course_glossary(const Course *course, GError **error);

/* `student` trimmed, case-folded and normalised: two ids are one student when these are equal.
 * The caller owns the result. */
char *course_student_key(const char *student);

/* A student's variant: never 0, except for a NULL or blank id. The same on every machine and in
 * every release. */
Variant course_variant(const Course *course, const char *student);
