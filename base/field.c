#include "base/field.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

void json_reader_clear(JsonReader *reader)
{
    g_clear_error(&reader->error);
    arena_clear(&reader->memory);
}

gboolean json_reader_ok(const JsonReader *reader, GError **error)
{
    if (reader->error)
        g_propagate_error(error, g_error_copy(reader->error));
    return !reader->error;
}

Field field_member(const Field *object, const char *key)
{
    const gboolean readable = !field_failed(object) && cJSON_IsObject(object->json);
    return (Field){ object->reader, object, readable ? json_member(object->json, key) : NULL, key,
                    0 };
}

static void move_to(Field *child, const cJSON *json)
{
    child->json = field_failed(child) ? NULL : json;
    child->key = json ? json->string : NULL;
}

Field field_first(const Field *parent)
{
    Field child = { .reader = parent->reader, .parent = parent };
    move_to(&child, parent->json ? parent->json->child : NULL);
    return child;
}

void field_advance(Field *child)
{
    child->index++;
    move_to(child, child->json->next);
}

/* An element goes by its id when it has one, which is easier to find than a number. */
static void append_path(GString *path, const Field *field)
{
    if (!field || (!field->parent && !field->key))
        return;
    append_path(path, field->parent);
    const char *name = json_string(field->json, "id");
    name = name ? name : json_string(field->json, "key");
    if (field->key)
        g_string_append(g_string_append(path, path->len ? "." : ""), field->key);
    else if (name)
        g_string_append_c(g_string_append(g_string_append_c(path, '['), name), ']');
    else
        g_string_append_printf(path, "[%u]", field->index);
}

const char *field_place(const Field *field)
{
    g_autoptr(GString) path = g_string_sized_new(64);
    append_path(path, field);
    return arena_text(&field->reader->memory, path->str);
}

void field_fail(const Field *field, const char *format, ...)
{
    if (field_failed(field))
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    const char *file = field->reader->file;
    input_error(&field->reader->error, "%s%s%s: %s", file ? file : "", file ? ": " : "",
                field_place(field), message);
}

void field_blame(const Field *field, const GError *error)
{
    if (error)
        field_fail(field, "%s", error->message);
}

gboolean field_failed(const Field *field)
{
    return field->reader->error != NULL;
}

gboolean field_required(const Field *field)
{
    if (!field->json)
        field_fail(field, "is missing");
    return field->json && !field_failed(field);
}

/* Levenshtein's distance, for words of at most MAX_ID_BYTES. */
static guint edit_distance(const char *a, const char *b)
{
    const guint length = strlen(b);
    guint row[MAX_ID_BYTES + 1];
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            const guint replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_word(const char *word, const char *const *candidates)
{
    if (strlen(word) > MAX_ID_BYTES)
        return NULL;
    const char *nearest = NULL;
    guint best = strlen(word) / 3 + 2;
    for (; *candidates; candidates++) {
        const guint distance = edit_distance(*candidates, word);
        if (distance < best) {
            best = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

static gboolean list_has_word(const char *list, const char *word)
{
    const gsize length = strlen(word);
    for (const char *at = list; *at; at += strspn(at, " ")) {
        const gsize span = strcspn(at, " ");
        if (span == length && memcmp(at, word, length) == 0)
            return TRUE;
        at += span;
    }
    return FALSE;
}

static void refuse_key(const Field *member, const char *known)
{
    g_auto(GStrv) keys = g_strsplit(known, " ", -1);
    const char *nearest = nearest_word(member->key, (const char *const *)keys);
    g_autofree char *all = g_strjoinv(", ", keys);
    if (nearest)
        field_fail(member, "unknown key; did you mean \"%s\"?", nearest);
    else
        field_fail(member, "unknown key; the keys here are %s", all);
}

gboolean field_object(const Field *field, const char *known)
{
    if (!field_map(field, G_MAXUINT))
        return field->json && !field_failed(field);
    FIELD_EACH (member, field)
        if (!list_has_word(known, member.key) && !g_str_equal(member.key, "comment"))
            refuse_key(&member, known);
    return !field_failed(field);
}

static guint count_children(const Field *field, guint least, guint most)
{
    const guint count = cJSON_GetArraySize(field->json);
    if (count < least)
        field_fail(field, "needs at least %u %s", least, least == 1 ? "entry" : "entries");
    if (count > most)
        field_fail(field, "has %u entries, over the limit of %u", count, most);
    return field_failed(field) ? 0 : count;
}

guint field_array(const Field *field, guint least, guint most)
{
    if (field->json && !cJSON_IsArray(field->json))
        field_fail(field, "must be a list, in [ ]");
    return count_children(field, least, most);
}

guint field_map(const Field *field, guint most)
{
    if (field->json && !cJSON_IsObject(field->json))
        field_fail(field, "must be an object, in { }");
    return count_children(field, 0, most);
}

static char *join_lines(const Field *field)
{
    GString *text = g_string_new(NULL);
    FIELD_EACH (line, field) {
        if (cJSON_IsString(line.json))
            g_string_append(g_string_append(text, line.index ? "\n" : ""), line.json->valuestring);
        else
            field_fail(&line, "must be a line of text, in quotes");
    }
    return g_string_free(text, FALSE);
}

const char *field_as_text(const Field *field)
{
    if (!field_required(field))
        return "";
    g_autofree char *made = NULL;
    if (cJSON_IsArray(field->json))
        made = join_lines(field);
    else if (cJSON_IsNumber(field->json) && field->reader->is_lenient)
        made = g_strdup_printf("%.15g", field->json->valuedouble);
    const char *raw = made ? made : cJSON_GetStringValue(field->json);
    if (!raw)
        field_fail(field, "must be text in quotes, or a list of lines");
    else if (strlen(raw) > MAX_TEXT_BYTES)
        field_fail(field, "is longer than the limit of %d KiB", MAX_TEXT_BYTES >> 10);
    if (!raw || field_failed(field))
        return "";
    g_autofree char *printable = text_printable(raw);
    return arena_text(&field->reader->memory, printable);
}

gboolean text_is_id(const char *text)
{
    const gsize length = strspn(text, G_CSET_a_2_z G_CSET_DIGITS "-");
    return g_ascii_isalnum(text[0]) && !text[length] && length <= MAX_ID_BYTES;
}

gboolean text_is_identifier(const char *text)
{
    return *text && !g_ascii_isdigit(*text) &&
           !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

const char *field_as_id(const Field *field)
{
    const char *id = field_as_text(field);
    if (!text_is_id(id))
        field_fail(field, "\"%.70s\" is no id: use up to %d lower-case letters, digits and hyphens",
                   id, MAX_ID_BYTES);
    return field_failed(field) ? "" : id;
}

double field_as_number(const Field *field, double low, double high)
{
    if (!field_required(field))
        return low;
    const char *text = field->reader->is_lenient ? cJSON_GetStringValue(field->json) : NULL;
    char *end = NULL;
    const double value = text ? g_ascii_strtod(text, &end) : field->json->valuedouble;
    if (text ? end == text || *end : !cJSON_IsNumber(field->json))
        field_fail(field, "must be a number, without quotes");
    else if (!(value >= low && value <= high))
        field_fail(field, "must be from %g to %g", low, high);
    return field_failed(field) ? low : value;
}

const char *field_as_path(const Field *field, const char *folder)
{
    const char *name = field_as_text(field);
    g_auto(GStrv) steps = g_strsplit(name, "/", -1);
    if (!folder || !*name || g_path_is_absolute(name) ||
        g_strv_contains((const char *const *)steps, ".."))
        field_fail(field, "must be a path inside the course's folder");
    if (field_failed(field))
        return NULL;
    return arena_own(&field->reader->memory, g_build_filename(folder, name, NULL), g_free);
}

const char **field_as_ids(const Field *field, guint least, guint most, guint *count)
{
    const guint length = field_array(field, least, most);
    const char **ids = FIELD_NEW(field, const char *, length + 1);
    guint read = 0;
    FIELD_EACH (element, field) {
        const char *id = field_as_id(&element);
        if (g_strv_contains(ids, id))
            field_fail(&element, "\"%s\" is listed twice", id);
        ids[read++] = id;
    }
    if (count)
        *count = read;
    return ids;
}

const char *member_text(const Field *object, const char *key, const char *fallback)
{
    const Field field = field_member(object, key);
    return field.json || !fallback ? field_as_text(&field) : fallback;
}

const char *member_id(const Field *object, const char *key)
{
    const Field field = field_member(object, key);
    return field_as_id(&field);
}

double member_number(const Field *object, const char *key, double fallback, double low, double high)
{
    const Field field = field_member(object, key);
    return field.json || isnan(fallback) ? field_as_number(&field, low, high) : fallback;
}

gboolean member_flag(const Field *object, const char *key, gboolean fallback)
{
    const Field field = field_member(object, key);
    if (field.json && !cJSON_IsBool(field.json))
        field_fail(&field, "must be true or false, without quotes");
    return field.json ? cJSON_IsTrue(field.json) : fallback;
}

guint member_choice(const Field *object, const char *key, const char *const *choices,
                    guint fallback)
{
    const Field field = field_member(object, key);
    const char *name = member_text(object, key, choices[fallback]);
    for (guint i = 0; choices[i]; i++)
        if (g_str_equal(name, choices[i]))
            return i;
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    field_fail(&field, "must be one of %s", all);
    return fallback;
}
