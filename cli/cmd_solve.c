/* warptutor solve: the solver as a calculator. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/solve/query.h"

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
