/* Reads JSON that a person wrote, field by field, so that every error names the file and the
 * field: "course.json: units[basics].title: is missing".
 *
 * The first error is kept. After it every function returns a harmless value, so a loader reads
 * straight through and asks once, at the end, whether all went well. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

enum { MAX_ID_BYTES = 64, MAX_TEXT_BYTES = 16 << 10 };

/* Start it as { 0 }, or with the first two members set. */
typedef struct {
    const char *file;    /* to name in errors, or NULL */
    gboolean is_lenient; /* whether a number may stand for text, and "12" for a number */
    GError *error;
    Arena memory; /* holds all that the functions below return */
} JsonReader;

void json_reader_clear(JsonReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonReader, json_reader_clear)

/* Whether there was no error; otherwise `error` gets a copy of it. */
gboolean json_reader_ok(const JsonReader *reader, GError **error);

/* A place in the JSON. `json` is NULL when there is nothing there. */
typedef struct Field {
    JsonReader *reader;
    const struct Field *parent; /* must outlive this one; NULL for the root */
    const cJSON *json;
    const char *key; /* NULL for an array's element; a root may have one, to start each path */
    guint index;
} Field;

#define FIELD_NEW(field, Type, count) ARENA_NEW(&(field)->reader->memory, Type, count)

Field field_member(const Field *object, const char *key);

/* Visits the members of an object or the elements of an array, until the first error. */
#define FIELD_EACH(child, parent) \
    for (Field child = field_first(parent); child.json; field_advance(&child))
Field field_first(const Field *parent);
void field_advance(Field *child);

/* The path to the field: "parts[blocks].mistakes[0].value". */
const char *field_place(const Field *field);

void field_fail(const Field *field, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean field_failed(const Field *field);

/* Fails with the message of `error`, unless that is NULL. */
void field_blame(const Field *field, const GError *error);

/* Fails when the field is absent. */
gboolean field_required(const Field *field);

/* Whether it is an object whose keys are all in `known`, a list separated by spaces. "comment" is
 * always allowed. Fails when the field is present and is anything else. */
gboolean field_object(const Field *field, const char *known);

/* The length of an array, or of an object with keys of the author's choosing. An absent field
 * counts as empty, and an error gives 0. */
guint field_array(const Field *field, guint least, guint most);
guint field_map(const Field *field, guint most);

/* The value of a field that must be present. Text is a string or an array of lines, made
 * printable. An id is lower-case letters, digits and hyphens. Both are "" after an error. */
const char *field_as_text(const Field *field);
const char *field_as_id(const Field *field);
double field_as_number(const Field *field, double low, double high);

/* A relative path that stays inside the course's `folder`, joined to it; NULL after an error. */
const char *field_as_path(const Field *field, const char *folder);

/* A NULL-terminated list of distinct ids. `count` may be NULL. */
const char **field_as_ids(const Field *field, guint least, guint most, guint *count);

/* The value of a member, or `fallback` if it is absent. A NULL or NAN fallback makes it required.
 */
const char *member_text(const Field *object, const char *key, const char *fallback);
const char *member_id(const Field *object, const char *key);
double member_number(const Field *object, const char *key, double fallback, double low,
                     double high);
gboolean member_flag(const Field *object, const char *key, gboolean fallback);

/* The member's place in `choices`, which ends in NULL. */
guint member_choice(const Field *object, const char *key, const char *const *choices,
                    guint fallback);

gboolean text_is_id(const char *text);

/* Whether it could name a variable in C. */
gboolean text_is_identifier(const char *text);

/* The word in `candidates` that `word` is most likely a misspelling of, or NULL. */
const char *nearest_word(const char *word, const char *const *candidates);
