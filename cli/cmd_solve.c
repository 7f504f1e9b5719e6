/* warptutor solve: the solver as a calculator. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/solve/query.h"
#include "expr/number.h"
#include "expr/plain.h"
#include "expr/typed.h"

#include <math.h>
#include <string.h>

static void add_argument(Query *query, const char *argument, const char *keys)
{
    const char *equals = strchr(argument, '=');
    if (!equals) {
        query_fail(query, "'%.60s' is not key=value; quote a value that has spaces", argument);
        return;
    }
    char *key = g_strdelimit(g_strstrip(g_ascii_strdown(argument, equals - argument)), "-", '_');
    if (!plain_is_among(key, strlen(key), keys) || strchr(key, ' '))
        query_fail(query, "there is no key '%.60s' here; the keys are: %s", key,
                   *keys ? keys : "(none)");
    else if (g_hash_table_contains(query->values, key))
        query_fail(query, "%s is given twice", key);
    g_hash_table_insert(query->values, key, (gpointer)(equals + 1));
}

Query query_new(char **arguments, const char *keys)
{
    Query query = { .values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .result = cJSON_CreateObject(),
                    .working = g_ptr_array_new_with_free_func(g_free),
                    .texts = g_string_chunk_new(256) };
    for (; *arguments; arguments++)
        add_argument(&query, *arguments, keys);
    return query;
}

void query_clear(Query *query)
{
    g_hash_table_unref(query->values);
    cJSON_Delete(query->result);
    g_ptr_array_unref(query->working);
    g_string_chunk_free(query->texts);
    g_clear_error(&query->error);
}

void query_fail(Query *query, const char *format, ...)
{
    if (query->error)
        return;
    va_list args;
    va_start(args, format);
    query->error = g_error_new_valist(INPUT_ERROR, 0, format, args);
    va_end(args);
}

void query_require(Query *query, const char *keys)
{
    g_auto(GStrv) list = g_strsplit(keys, " ", -1);
    for (char **key = list; *key; key++)
        if (!query_text(query, *key))
            query_fail(query, "%s=... is missing", *key);
}

const char *query_text(const Query *query, const char *key)
{
    return g_hash_table_lookup(query->values, key);
}

static TypedNumber read_number(Query *query, const char *key, const char *text, Asked asked)
{
    g_autoptr(GError) error = NULL;
    TypedNumber number;
    if (typed_number(text, &asked, &number, &error))
        return number;
    query_fail(query, "%s: %s", key, error->message);
    return (TypedNumber){ .count = 1 };
}

double query_parse_amount(Query *query, const char *key, const char *text, const char *unit)
{
    const gboolean whole = g_str_equal(unit, "B") || g_str_equal(unit, "FLOP");
    const double value = read_number(query, key, text, (Asked){ unit, whole, FALSE }).values[0];
    if (value < 0 || value > 1e40 || (value > 0 && value < 1e-40))
        query_fail(query, "%s must be 0, or from 1e-40 to 1e40", key);
    return value;
}

double query_amount(Query *query, const char *key, const char *unit, double fallback)
{
    const char *text = query_text(query, key);
    return text ? query_parse_amount(query, key, text, unit) : fallback;
}

static guint32 parse_whole(Query *query, const char *key, const char *text, const char *unit,
                           guint least, guint most)
{
    const TypedNumber number = read_number(query, key, text, (Asked){ unit, TRUE, FALSE });
    const double value = number.values[number.count - 1];
    if (value >= least && value <= most && value == rint(value))
        return (guint32)value;
    query_fail(query, "%s must be a whole number from %u to %s", key, least,
               query_number(query, most));
    return least;
}

guint query_whole(Query *query, const char *key, const char *unit, guint least, guint fallback)
{
    const char *text = query_text(query, key);
    return text ? parse_whole(query, key, text, unit, least, G_MAXINT32) : fallback;
}

/* Whether the commas group thousands. No size starts with 0, so in 2,000 they must. */
static gboolean commas_group(Query *query, const char *key, const char *text)
{
    if (!g_regex_match_simple("^[1-9][0-9]{0,2}(,[0-9]{3})+$", text, 0, 0))
        return FALSE;
    if (!strstr(text, ",0"))
        query_fail(query, "%s: %.40s may be one number or several; drop the comma, or write x", key,
                   text);
    return TRUE;
}

Extent query_extent(Query *query, const char *key, Extent fallback)
{
    const char *text = query_text(query, key);
    if (!text)
        return fallback;
    g_autoptr(GString) folded = g_string_new(text);
    g_string_replace(folded, "×", "x", 0);
    const char *separators =
        strpbrk(folded->str, "xX") || commas_group(query, key, text) ? "xX" : ",";
    g_auto(GStrv) sizes = g_strsplit_set(folded->str, separators, 4);
    guint32 values[3] = { 1, 1, 1 };
    if (!sizes[0] || g_strv_length(sizes) > 3)
        query_fail(query, "%s has one to three sizes, as in 200x150", key);
    for (guint i = 0; i < 3 && sizes[i]; i++)
        values[i] = parse_whole(query, key, sizes[i], "", 1, G_MAXUINT32);
    return (Extent){ values[0], values[1], values[2] };
}

const Device *query_device(Query *query, const char *fallback)
{
    const char *id = query_text(query, "device");
    const Device *device = id && !query->error ? device_find(id, &query->error) : NULL;
    return device || !fallback ? device : device_find(fallback, NULL);
}

CExpr *query_cexpr(Query *query, const char *key)
{
    query_require(query, key);
    if (query->error)
        return NULL;
    CExpr *expr = cexpr_compile(query_text(query, key), &query->error);
    g_prefix_error(&query->error, "%s: ", key);
    return expr;
}

void query_put(Query *query, const char *key, double value)
{
    cJSON_AddNumberToObject(query->result, key, value);
}

void query_say(Query *query, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(query->working, g_strdup_vprintf(format, args));
    va_end(args);
}

static const char *keep(Query *query, char *text)
{
    const char *kept = g_string_chunk_insert(query->texts, text);
    g_free(text);
    return kept;
}

const char *query_number(Query *query, double value)
{
    return keep(query, number_format(value, 4));
}

const char *query_si(Query *query, double value, const char *unit)
{
    return keep(query, number_format_si(value, unit));
}

const char *query_size(Query *query, Extent extent)
{
    if (extent.z > 1)
        return keep(query, g_strdup_printf("%ux%ux%u", extent.x, extent.y, extent.z));
    if (extent.y > 1)
        return keep(query, g_strdup_printf("%ux%u", extent.x, extent.y));
    return query_number(query, extent.x);
}

typedef struct {
    const char *name;
    void (*solve)(Query *query);
    const char *keys, *example;
} Kind;

#define AS_ROW(id, keys, example) { #id, solve_##id, keys, example },
static const Kind kinds[] = { SOLVE_KINDS(AS_ROW) };

static char *describe_kinds(void)
{
    GString *text = g_string_new("Kinds, each with an example and its keys:\n");
    for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        g_string_append_printf(text, "  warptutor solve %s %s\n", kind->name, kind->example);
        if (*kind->keys)
            g_string_append_printf(text, "      %s\n", kind->keys);
    }
    g_string_append(text,
                    "\ncond, trips and index are C, in threadIdx, blockIdx, blockDim, gridDim, "
                    "tid, lane,\nwarp, i (the global index), row and col.\n");
    return g_string_free(text, FALSE);
}

static const Kind *find_kind(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (g_ascii_strcasecmp(name, kind->name) == 0)
            return kind;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", kind->name);
    }
    input_error(error, "there is no kind '%.60s'; the kinds are %s", name, names->str);
    return NULL;
}

static void print_query(const Query *query, gboolean json)
{
    const char *const *lines = (const char *const *)query->working->pdata;
    if (json) {
        cJSON_AddItemToObject(query->result, "working",
                              cJSON_CreateStringArray(lines, (int)query->working->len));
        cli_print_json(query->result);
        return;
    }
    for (guint i = 0; i < query->working->len; i++)
        cli_print("%s\n", lines[i]);
}

ExitStatus cmd_solve(int argc, char **argv)
{
    g_autofree char *details = describe_kinds();
    const CliUsage usage = { .arguments = "KIND key=value...",
                             .summary = "Works out a figure of GPU performance, and shows how.",
                             .details = details,
                             .min_arguments = 1,
                             .max_arguments = G_MAXUINT };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    const Kind *kind =
        cli_parse(&usage, argc, argv, &args, &error) ? find_kind(args.arguments[0], &error) : NULL;
    if (!kind)
        return cli_fail(error);

    g_auto(Query) query = query_new(args.arguments + 1, kind->keys);
    kind->solve(&query);
    if (query.error) {
        input_error(&error, "%s\nFor example: warptutor solve %s %s", query.error->message,
                    kind->name, kind->example);
        return cli_fail(error);
    }
    print_query(&query, args.json);
    return EXIT_DONE;
}
