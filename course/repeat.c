#include "course/repeat.h"

#include "expr/expr.h"

#include <string.h>

enum { MAX_ROWS = 32, MAX_ENTRIES = 64, MAX_EXPANDED_BYTES = 1 << 20 };

typedef struct {
    const Field *row;
    gsize bytes; /* written so far, for all parts */
} Filling;

static void append_value(GString *out, Filling *filling, const char *name)
{
    const Field value = field_member(filling->row, name);
    g_autofree char *text = cJSON_IsNumber(value.json)
                                ? expr_value_format(expr_number(value.json->valuedouble))
                                : g_strdup(field_as_text(&value));
    g_string_append(out, text);
    filling->bytes += strlen(text);
    if (filling->bytes > MAX_EXPANDED_BYTES)
        field_fail(filling->row, "the repeated parts pass the limit of 1 MiB");
}

static void fill_string(cJSON *string, Filling *filling)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = string->valuestring; *at; at++) {
        const gsize length = *at == '$' ? strspn(at + 1, G_CSET_A_2_Z) : 0;
        if (!length) {
            g_string_append_c(out, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + 1, length);
        append_value(out, filling, name);
        at += length;
    }
    cJSON_SetValuestring(string, out->str);
}

static void fill(cJSON *json, Filling *filling)
{
    if (cJSON_IsString(json) && strchr(json->valuestring, '$'))
        fill_string(json, filling);
    for (cJSON *child = json->child; child; child = child->next)
        fill(child, filling);
}

static void add_filled(cJSON *list, const cJSON *part, Filling *filling)
{
    cJSON *copy = cJSON_Duplicate(part, TRUE);
    if (cJSON_IsObject(copy))
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "each");
    fill(copy, filling);
    cJSON_AddItemToArray(list, copy);
}

/* An entry is one part with "each", or a group: {"each": [...], "parts": [...]}. */
static void add_repeated(cJSON *list, const Field *entry, Filling *filling)
{
    const Field rows = field_member(entry, "each");
    const Field group = field_member(entry, "parts");
    field_array(&rows, 1, MAX_ROWS);
    if (group.json && field_object(entry, "each parts"))
        field_array(&group, 1, MAX_ENTRIES);
    FIELD_EACH (row, &rows) {
        field_map(&row, MAX_ROWS);
        filling->row = &row;
        if (!group.json)
            add_filled(list, entry->json, filling);
        FIELD_EACH (part, &group)
            add_filled(list, part.json, filling);
    }
    filling->row = NULL;
}

Field repeat_expand(const Field *parts)
{
    cJSON *list =
        arena_own(&parts->reader->memory, cJSON_CreateArray(), (GDestroyNotify)cJSON_Delete);
    Filling filling = { 0 };
    field_array(parts, 0, MAX_ENTRIES);
    FIELD_EACH (entry, parts) {
        if (field_member(&entry, "each").json)
            add_repeated(list, &entry, &filling);
        else
            cJSON_AddItemReferenceToArray(list, (cJSON *)entry.json);
    }
    Field expanded = *parts;
    expanded.json = list;
    return expanded;
}
