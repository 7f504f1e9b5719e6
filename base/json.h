/* Strict JSON on top of cJSON. */
#pragma once

#include <cJSON.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses one object. Refuses trailing text, doubled keys and NULs, naming `name` and the place. */
cJSON *json_parse(const char *name, const char *text, gsize length, GError **error);

/* The same for a file of at most 4 MiB. */
cJSON *json_load(const char *path, GError **error);

/* Indented text ending in a newline; free it with g_free. */
char *json_format(const cJSON *json);

/* Replaces `path` atomically. */
gboolean json_save(const cJSON *json, const char *path, GError **error);

/* Case-sensitive look-ups. `object` may be NULL; an absent key or another type gives NULL or
 * `fallback`. */
cJSON *json_member(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key, double fallback);

/* The first object in `list` whose `key` is the text `value`, or NULL. */
cJSON *json_find(const cJSON *list, const char *key, const char *value);

/* The same as json_string, with "" in place of NULL. */
const char *json_text(const cJSON *object, const char *key);

/* Sets or replaces a member of `object`, taking `value`. */
void json_put(cJSON *object, const char *key, cJSON *value);

/* The object under `key`, created if it is absent or not an object. */
cJSON *json_put_object(cJSON *object, const char *key);

/* A JSON array of the strings in `list`. The caller owns the result. */
cJSON *json_from_strings(const GPtrArray *list);

/* Copies of the strings in a JSON array, NULL-terminated. The caller owns the result. */
char **json_strings(const cJSON *list);
