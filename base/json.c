#include "base/json.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <string.h>

enum { MAX_JSON_BYTES = 4 << 20, FEW_KEYS = 16 };

static gboolean is_repeat(const cJSON *object, const cJSON *member)
{
    const cJSON *first = object->child;
    while (first->string[0] != member->string[0] || strcmp(first->string, member->string) != 0)
        first = first->next;
    return first != member;
}

static const char *doubled_key(const cJSON *json)
{
    const gboolean is_object = cJSON_IsObject(json);
    g_autoptr(GHashTable) seen = NULL;
    if (is_object && cJSON_GetArraySize(json) > FEW_KEYS)
        seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *item = json->child; item; item = item->next) {
        if (seen ? !g_hash_table_add(seen, item->string) : is_object && is_repeat(json, item))
            return item->string;
        const char *inner = doubled_key(item);
        if (inner)
            return inner;
    }
    return NULL;
}

/* cJSON would silently end a string at \u0000. */
static gboolean escapes_nul(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (strncmp(at + 1, "u0000", 5) == 0)
            return TRUE;
    return FALSE;
}

static unsigned line_of(const char *text, const char *place)
{
    unsigned line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

cJSON *json_parse(const char *name, const char *text, gsize length, GError **error)
{
    gboolean had_nul = FALSE;
    g_autofree char *copy = text_decode(text, length, &had_nul);
    if (had_nul || escapes_nul(copy)) {
        input_error(error, "%s: holds NUL characters; save it as UTF-8 text", name);
        return NULL;
    }
    const char *end = copy;
    g_autoptr(cJSON) json = cJSON_ParseWithOpts(copy, &end, TRUE);
    const char *doubled = json ? doubled_key(json) : NULL;
    if (!json)
        input_error(error, "%s:%u: not valid JSON", name, line_of(copy, end));
    else if (!cJSON_IsObject(json))
        input_error(error, "%s: must hold a JSON object", name);
    else if (doubled)
        input_error(error, "%s: the key \"%s\" appears twice", name, doubled);
    else
        return g_steal_pointer(&json);
    return NULL;
}

cJSON *json_load(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(path, MAX_JSON_BYTES, &length, error);
    return text ? json_parse(path, text, length, error) : NULL;
}

char *json_format(const cJSON *json)
{
    char *printed = cJSON_Print(json);
    char *text = g_strconcat(printed, "\n", NULL);
    cJSON_free(printed);
    return text;
}

gboolean json_save(const cJSON *json, const char *path, GError **error)
{
    g_autofree char *text = json_format(json);
    return file_replace(path, text, -1, error);
}

cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(object, key));
}

double json_number(const cJSON *object, const char *key, double fallback)
{
    const cJSON *item = json_member(object, key);
    return cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

void json_put(cJSON *object, const char *key, cJSON *value)
{
    if (json_member(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *json_put_object(cJSON *object, const char *key)
{
    if (!cJSON_IsObject(json_member(object, key)))
        json_put(object, key, cJSON_CreateObject());
    return json_member(object, key);
}

cJSON *json_from_strings(const GPtrArray *list)
{
    cJSON *array = cJSON_CreateArray();
    for (guint i = 0; i < list->len; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(list->pdata[i]));
    return array;
}

char **json_strings(const cJSON *list)
{
    char **strings = g_new0(char *, cJSON_GetArraySize(list) + 1), **next = strings;
    const cJSON *json;
    cJSON_ArrayForEach (json, list)
        if (cJSON_IsString(json))
            *next++ = g_strdup(json->valuestring);
    return strings;
}

cJSON *json_find(const cJSON *list, const char *key, const char *value)
{
    cJSON *object = NULL;
    cJSON_ArrayForEach (object, list)
        if (g_strcmp0(json_string(object, key), value) == 0)
            break;
    return object;
}

const char *json_text(const cJSON *object, const char *key)
{
    const char *text = json_string(object, key);
    return text ? text : "";
}
