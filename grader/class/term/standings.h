/* A term's gradebook: each student's marks over several assignments, weighed as course.json says,
 * and their standing in each skill.
 *
 * A missing assignment counts as zero, and an excused one not at all. Assignments that have not
 * been graded yet are left out, so the term's mark is the mark so far. A student who is for review
 * in any assignment that counts has none. Every mark here is a percentage. */
#pragma once

#include "grader/class/term/marks.h"

typedef enum { CELL_MARKED, CELL_MISSING, CELL_EXCUSED, CELL_REVIEW } CellState;

typedef struct {
    CellState state;
    const Record *record; /* NULL if that assignment's marks do not list the student */
    double percent;       /* NaN if excused or for review */
    gboolean is_dropped;
} TermCell;

typedef struct {
    const char *student, *name;
    GPtrArray *ids;  /* borrowed */
    TermCell *cells; /* by assignment */
    double *groups;  /* by group; NaN where there is no mark, as in the next three */
    double *skills;  /* by skill */
    double total;
    double bank_left;
} TermStudent;

typedef struct {
    const char *title;
    double weight;
    guint n_dropped;
    GArray *members; /* guint: places among the assignments */
} TermGroup;

typedef struct {
    Course *course;
    GPtrArray *assignments; /* AssignmentMarks, in the order of their groups */
    GArray *groups;    /* TermGroup. With no "gradebook", one for each assignment, by its points */
    GPtrArray *skills; /* the ids of those that the assignments test */
    GPtrArray *students; /* TermStudent, by id */
    GPtrArray *remarks;  /* of strings */
} Standings;

/* `marks` is a list of AssignmentMarks, of which those of other courses are left out. Fails if none
 * is left, or if two are for one assignment. The arguments must outlive the result. */
Standings *standings_new(Course *course, const GPtrArray *marks, GError **error);
void standings_free(Standings *standings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Standings, standings_free)

const char *standings_assignment_id(const Standings *standings, guint index);

/* "graded"; "review" if an assignment that counts is for review; or "excused" from them all. */
const char *standings_status(const Standings *standings, const TermStudent *student);

/* standings_output.c: writes the sheets, the report and a file for each student into `folder`, as
 * file_set_update does, whose result it gives. */
GPtrArray *standings_write(const Standings *standings, const char *folder, GError **error);
