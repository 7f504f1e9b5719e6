/* warptutor search: finds words in the lessons, their titles and the glossary. */
#include "cli/commands.h"

#include "base/error.h"
#include "course/library.h"
#include "workspace/session.h"

enum { USUAL_COUNT = 10, CONTEXT_INDENT = 4, CONTEXT_WIDTH = CLI_WIDTH - 2 * CONTEXT_INDENT };

static void print_json(const GArray *hits, guint count, const char *query)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "found", hits->len);
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    for (guint i = 0; i < count; i++) {
        const SearchHit *hit = &g_array_index(hits, SearchHit, i);
        g_autofree char *context = search_context(hit, query, CONTEXT_WIDTH);
        cJSON *result = cJSON_CreateObject();
        cJSON_AddStringToObject(result, "kind", hit->item ? "lesson" : "term");
        cJSON_AddStringToObject(result, "id", hit->item ? hit->item->id : hit->title);
        cJSON_AddStringToObject(result, "title", hit->title);
        cJSON_AddStringToObject(result, "context", context);
        cJSON_AddItemToArray(results, result);
    }
    cli_print_json(json);
}

static void print_hits(const GArray *hits, guint count, const char *query)
{
    g_autoptr(Document) document = document_new();
    for (guint i = 0; i < count; i++) {
        const SearchHit *hit = &g_array_index(hits, SearchHit, i);
        g_autofree char *context = search_context(hit, query, CONTEXT_WIDTH);
        document_span(document_line(document, INK_BOLD, "%s", hit->title), INK_FAINT, "  (%s%s)",
                      hit->item ? "lesson " : "glossary", hit->item ? hit->item->id : "");
        search_mark(
            document_text(document_indent(document, CONTEXT_INDENT), INK_PLAIN, "%s", context),
            query, INK_BOLD);
    }
    document_gap(document);
    if (count < hits->len)
        document_line(document, INK_FAINT, "These are the best %u of %u; --count 0 lists them all.",
                      count, hits->len);
    document_line(document, INK_FAINT,
                  "To read one: warptutor lesson ID, or warptutor glossary TERM");
    cli_print_document(document);
}

static void print_no_hits(Library *library, const char *query)
{
    const Glossary *glossary = library_glossary(library, NULL);
    const char *nearest = glossary ? glossary_suggest(glossary, query) : NULL;
    cli_print("Nothing in the lessons or the glossary matches '%s'.", query);
    if (nearest)
        cli_print(" Did you mean '%s'?", nearest);
    cli_print("\n");
}

static gboolean search(const CliArgs *args, guint most, GError **error)
{
    g_autoptr(Course) course = session_load_course(args->course_dir, error);
    if (!course)
        return FALSE;
    g_autoptr(Library) library = library_new(course);
    g_autofree char *query = g_strjoinv(" ", args->arguments);
    g_autoptr(GArray) hits = library_search(library, query);
    const guint count = most ? MIN(most, hits->len) : hits->len;
    if (args->json)
        print_json(hits, count, query);
    else if (count)
        print_hits(hits, count, query);
    else
        print_no_hits(library, query);
    return TRUE;
}

ExitStatus cmd_search(int argc, char **argv)
{
    gint count = USUAL_COUNT;
    const GOptionEntry options[] = {
        { "count", 0, 0, G_OPTION_ARG_INT, &count, "List the best N (10; 0 for all)", "N" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "WORDS...",
        .summary =
            "Lists the lessons and glossary entries that have all the words, the best first.",
        .details = "Example:\n  warptutor search bank conflict\n",
        .options = options,
        .min_arguments = 1,
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    const gboolean done = cli_parse(&usage, argc, argv, &args, &error) &&
                          (count >= 0 || input_error(&error, "--count cannot be negative")) &&
                          search(&args, (guint)count, &error);
    return done ? EXIT_DONE : cli_fail(error);
}
