/* Typed members of an author's JSON object. Each error starts with the key: "size: ...". */
#pragma once

#include "base/json.h"

/* Refuses a key that is not among `keys`, which ends in NULL. */
gboolean field_known(const cJSON *object, const char *const *keys, GError **error);

/* A string, a number as text, or strings joined as lines; else NULL. The caller frees it. */
char *field_value_text(const cJSON *value);

/* The same for a member. An absent one gives a copy of `fallback`, or an error if that is NULL. */
gboolean field_text(const cJSON *object, const char *key, const char *fallback, char **text,
                    GError **error);

/* A number, or a string that holds one. An absent member leaves `number` alone. */
gboolean field_number(const cJSON *object, const char *key, double least, double most,
                      double *number, GError **error);

/* Its place in `choices`, which ends in NULL. An absent member leaves `index` alone. */
gboolean field_choice(const cJSON *object, const char *key, const char *const *choices,
                      guint *index, GError **error);

/* An absent member is an empty list, given as NULL. */
gboolean field_list(const cJSON *object, const char *key, guint least, guint most,
                    const cJSON **list, GError **error);

/* A relative path that stays inside `folder`, joined to it. */
gboolean field_path(const cJSON *object, const char *key, const char *folder, char **path,
                    GError **error);

/* Puts a field's name in front of the error, and returns FALSE. */
gboolean field_blame(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
