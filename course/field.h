/* Reads a JSON file field by field, so that every complaint names the file and the field.
 *
 * The first complaint sticks. After it the readers give their fallbacks, so a loader reads
 * straight through and asks once, at the end, whether all went well. */
#pragma once

#include "base/json.h"
#include "expr/expr.h"

enum { MAX_ID_BYTES = 64, MAX_TEXT_BYTES = 16 << 10 };

/* Owns all that is read from one file. Start it as { 0 }. */
typedef struct {
    const char *path;
    GError *error;
    Arena memory;
    GPtrArray *trees, *exprs;
} Document;

/* A place in a Document. `json` is NULL when the file has nothing there. */
typedef struct Field {
    Document *document;
    const struct Field *parent; /* must outlive this one */
    const cJSON *json;
    const char *key; /* NULL for the root and for an array's element */
    guint index;
} Field;

/* Reads the file and checks its "format". The root's `json` is NULL on failure. */
Field document_open(Document *document, const char *path);
void document_clear(Document *document);

/* Whether there was no complaint; otherwise `error` gets a copy of it. */
gboolean document_ok(const Document *document, GError **error);

#define FIELD_NEW(field, Type, count) ARENA_NEW(&(field)->document->memory, Type, count)

Field field_member(const Field *object, const char *key);

/* Visits the members of an object or the elements of an array, until the first complaint. */
#define FIELD_EACH(child, parent) \
    for (Field child = field_first(parent); child.json; field_advance(&child))
Field field_first(const Field *parent);
void field_advance(Field *child);

/* "parts[blocks].mistakes[0].value", owned by the document. */
const char *field_place(const Field *field);
void field_fail(const Field *field, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean field_failed(const Field *field);

/* Complains when the field is absent. */
gboolean field_required(const Field *field);

/* Whether it is an object whose keys are all in `known`, a list parted by spaces. "comment" is
 * always allowed. Complains when it is present and is not. */
gboolean field_object(const Field *field, const char *known);

/* The length of an array, or of an object with keys of the author's choosing. Absent counts as
 * empty. A complaint gives 0. */
guint field_array(const Field *field, guint least, guint most);
guint field_map(const Field *field, guint most);

/* A member's value. A NULL or NAN `fallback` makes it required; text is then "" on a complaint. */
const char *member_text(const Field *object, const char *key, const char *fallback);
const char *member_id(const Field *object, const char *key);
double member_number(const Field *object, const char *key, double fallback, double low,
                     double high);
gboolean member_flag(const Field *object, const char *key, gboolean fallback);

/* The same for the field itself. Text is a string or an array of lines, made printable. An id is
 * lower-case letters, digits and hyphens. */
const char *field_as_text(const Field *field);
const char *field_as_id(const Field *field);
double field_as_number(const Field *field, double low, double high);

/* A NULL-terminated list of distinct ids. `count` may be NULL. */
const char **field_as_ids(const Field *field, guint least, guint most, guint *count);

gboolean text_is_id(const char *text);

/* The word in `candidates` that `word` is most likely a slip for, or NULL. */
const char *nearest_word(const char *word, const char *const *candidates);
