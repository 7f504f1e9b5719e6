/* Which column is which in an export from Canvas, Moodle or Blackboard, or in a plain list. */
#pragma once

#include "course/course.h"
#include "grader/class/names.h"
#include "grader/class/table.h"

#define EXPORT_HEADERS                                                                       \
    "the columns of a Canvas, Moodle or Blackboard export, or a column headed student, id, " \
    "login, username or email"

enum { MAX_LISTED_COLUMNS = 16 };

typedef struct {
    guint count;
    int at[MAX_LISTED_COLUMNS];
    const char *heading[MAX_LISTED_COLUMNS]; /* as the system spells it */
} Columns;

/* A column that is absent is -1. */
typedef struct {
    System system;
    int key, name, first_name, status, mark, feedback;
    Columns ids;  /* the login first */
    Columns kept; /* the identity columns of the sheet to upload */
    double points;
} Export;

gboolean export_is_header(const Row *row, const Row *next);

/* `column` is as for roster_read. The result borrows from `table`. */
gboolean export_read(Export *export, const Table *table, const char *column,
                     const Assignment *assignment, GError **error);
