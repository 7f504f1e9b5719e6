/* The class list: a gradebook's export from Canvas, Moodle or Blackboard, or a plain table of
 * ids. An export also says what the sheet to upload must look like. */
#pragma once

#include "course/course.h"
#include "grader/class/download/names.h"

typedef struct {
    char *name;     /* may be "" */
    char *key;      /* what the system's download knows them by, folded */
    GPtrArray *ids; /* folded: the login first, if there is one, then every other id */
    char *mark;     /* what the export already has for this assignment, or NULL */
    GStrv cells;    /* their row of the sheet to upload, up to the mark */
    gboolean excused, late;
} Person;

typedef struct {
    Lms lms;           /* LMS_NONE for a plain list */
    GPtrArray *people; /* Person */
    GHashTable *by_key, *by_id, *by_name;

    /* The sheet to upload: the identity columns, the mark, and for Moodle the feedback. */
    GPtrArray *header; /* of strings */
    double points;     /* what the gradebook's column is out of; 0 if it does not say */
    gboolean has_feedback;
    gboolean is_new_column; /* a Canvas column that the upload will create */
} Roster;

/* `column` (or NULL) chooses among several assignments' columns. An error lists them. */
Roster *roster_read(const char *path, const char *column, const Assignment *assignment,
                    GError **error);

/* An empty plain list, and a way to fill it. `ids` is NULL-terminated, and its blank strings are
 * passed over. Gives NULL if `key` is taken. */
Roster *roster_new(void);
Person *roster_add(Roster *roster, const char *key, const char *name, const char *const *ids);

void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* Look-ups take folded text, or NULL. They give NULL when nobody, or more than one, fits. */
const Person *roster_by_key(const Roster *roster, const char *key);
const Person *roster_by_id(const Roster *roster, const char *id);
const Person *roster_by_name(const Roster *roster, const char *name);

gboolean person_has_id(const Person *person, const char *id);
