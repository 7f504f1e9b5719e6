#include "grader/lab/spec/fields.h"

#include "base/error.h"

#include <math.h>

gboolean field_known(const cJSON *object, const char *const *keys, GError **error)
{
    if (!cJSON_IsObject(object))
        return input_error(error, "%s: must be in an object", keys[0]);
    const cJSON *member;
    cJSON_ArrayForEach (member, object)
        if (!g_strv_contains(keys, member->string)) {
            g_autofree char *known = g_strjoinv(", ", (char **)keys);
            return input_error(error, "%s: is no key here; the keys are %s", member->string, known);
        }
    return TRUE;
}

char *field_value_text(const cJSON *value)
{
    if (cJSON_IsString(value))
        return g_strdup(value->valuestring);
    if (cJSON_IsNumber(value))
        return g_strdup_printf("%.15g", value->valuedouble);
    if (!cJSON_IsArray(value))
        return NULL;
    GString *text = g_string_new(NULL);
    const cJSON *line;
    cJSON_ArrayForEach (line, value) {
        if (!cJSON_IsString(line))
            return g_string_free(text, TRUE);
        g_string_append_printf(text, "%s%s", line->valuestring, line->next ? "\n" : "");
    }
    return g_string_free(text, FALSE);
}

gboolean field_text(const cJSON *object, const char *key, const char *fallback, char **text,
                    GError **error)
{
    const cJSON *member = json_member(object, key);
    *text = member ? field_value_text(member) : g_strdup(fallback);
    return *text || input_error(error, "%s: %s", key, member ? "must be text" : "is missing");
}

gboolean field_number(const cJSON *object, const char *key, double least, double most,
                      double *number, GError **error)
{
    const cJSON *member = json_member(object, key);
    if (!member)
        return TRUE;
    double value = cJSON_GetNumberValue(member);
    if (cJSON_IsString(member) && *member->valuestring) {
        char *end;
        value = g_ascii_strtod(member->valuestring, &end);
        value = *end ? NAN : value;
    }
    if (value >= least && value <= most) {
        *number = value;
        return TRUE;
    }
    if (most == G_MAXDOUBLE)
        return input_error(error, "%s: must be a number", key);
    return input_error(error, "%s: must be a number from %g to %g", key, least, most);
}

gboolean field_choice(const cJSON *object, const char *key, const char *const *choices,
                      guint *index, GError **error)
{
    if (!json_member(object, key))
        return TRUE;
    for (guint i = 0; choices[i]; i++)
        if (g_strcmp0(json_string(object, key), choices[i]) == 0) {
            *index = i;
            return TRUE;
        }
    g_autofree char *known = g_strjoinv(", ", (char **)choices);
    return input_error(error, "%s: must be one of %s", key, known);
}

gboolean field_list(const cJSON *object, const char *key, guint least, guint most,
                    const cJSON **list, GError **error)
{
    *list = json_member(object, key);
    const guint count = (guint)cJSON_GetArraySize(*list);
    if ((*list && !cJSON_IsArray(*list)) || count < least || count > most)
        return input_error(error, "%s: must be a list of %u to %u items", key, least, most);
    return TRUE;
}

gboolean field_path(const cJSON *object, const char *key, const char *folder, char **path,
                    GError **error)
{
    g_autofree char *name = NULL;
    if (!field_text(object, key, NULL, &name, error))
        return FALSE;
    g_auto(GStrv) steps = g_strsplit(name, "/", -1);
    if (!folder || !*name || g_path_is_absolute(name) ||
        g_strv_contains((const char *const *)steps, ".."))
        return input_error(error, "%s: must be a path inside the course's folder", key);
    *path = g_build_filename(folder, name, NULL);
    return TRUE;
}

gboolean field_blame(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *field = g_strdup_vprintf(format, args);
    va_end(args);
    g_prefix_error(error, "%s", field);
    return FALSE;
}
