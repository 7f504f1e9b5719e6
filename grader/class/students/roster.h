/* The class list: a gradebook's export from Canvas, Moodle or Blackboard, or a plain table of
 * ids. An export also says what the sheet to upload must look like. */
#pragma once

#include "course/course.h"
#include "grader/class/download/names.h"

/* Students who hand in one piece of work together. */
typedef struct {
    char *name;
    GPtrArray *members; /* Person */
} Team;

typedef struct {
    char *name;     /* may be "" */
    char *key;      /* what the system's download knows them by, folded */
    GPtrArray *ids; /* folded: the login first, if there is one, then every other id */
    char *mark;     /* what the export already has for this assignment, or NULL */
    char *comment;  /* the feedback that the export already has, or NULL */
    char *note;     /* what is unusual in their row, or NULL */
    GStrv cells;    /* their row of the sheet to upload, up to the mark; NULL leaves them out */
    Team *team;     /* or NULL */
    gboolean excused, late;
    double late_least, late_most; /* seconds, from a status that rounds them; 0 if it has none */
    char *submitted, *due;        /* when they handed in, and their own deadline; or NULL */
} Person;

typedef struct {
    Lms lms;           /* LMS_NONE for a plain list */
    GPtrArray *people; /* Person */
    GHashTable *by_key, *by_id, *by_name;
    GPtrArray *remarks;     /* of strings: what the instructor should know about the export */
    gboolean has_status;    /* it shows who is late, or when work was handed in */
    gboolean has_bad_time;  /* one of those times cannot be read */
    gboolean is_translated; /* a Moodle worksheet that is not in English */

    GPtrArray *teams;       /* Team */
    GHashTable *by_team;    /* heading_key of a name -> Team */
    gboolean has_team_work; /* a member's upload is the group's, even under the member's own name */

    /* The sheet to upload: the identity columns, the mark, and for Moodle the feedback. */
    GPtrArray *header; /* of strings */
    double points;     /* what the gradebook's column is out of; 0 if it does not say */
    gboolean has_feedback;
    gboolean is_closed;     /* Canvas has N/A for everyone, and would apply no mark */
    gboolean is_new_column; /* a Canvas column that the upload will create */
} Roster;

/* `column` (or NULL) chooses among several assignments' columns. An error lists them. */
Roster *roster_read(const char *path, const char *column, const Assignment *assignment,
                    GError **error);

/* Reads who is in which group, from Canvas's export of a group set or a table like it. */
gboolean roster_read_teams(Roster *roster, const char *path, GError **error);

/* Puts the person in the group with that name, which is made if it is new. */
void roster_join_team(Roster *roster, Person *person, const char *name);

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

/* Letter case, spaces and punctuation do not matter, as file names lose them. */
const Team *roster_team(const Roster *roster, const char *name);

/* The member of `team`, which may be NULL, who has this id; or NULL. */
const Person *team_member(const Team *team, const char *id);

gboolean person_has_id(const Person *person, const char *id);
