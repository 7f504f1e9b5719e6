/* warptutor glossary: lists the course's terms, or prints one entry. */
#include "cli/commands.h"

#include "base/error.h"
#include "course/library.h"
#include "workspace/session.h"

static cJSON *entry_json(Library *library, const GlossaryEntry *entry)
{
    const Item *item = library_first_use(library, entry);
    g_autofree char *text = g_strstrip(g_strdup(entry->text));
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "term", entry->term);
    cJSON_AddItemToObject(json, "forms",
                          cJSON_CreateStringArray((const char *const *)entry->forms,
                                                  (int)g_strv_length(entry->forms)));
    cJSON_AddStringToObject(json, "text", text);
    cJSON_AddItemToObject(json, "lesson", item ? cJSON_CreateString(item->id) : cJSON_CreateNull());
    return json;
}

static void print_terms_json(Library *library, const Glossary *glossary)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *terms = cJSON_AddArrayToObject(json, "terms");
    for (guint i = 0; i < glossary_count(glossary); i++)
        cJSON_AddItemToArray(terms, entry_json(library, glossary_entry(glossary, i)));
    cli_print_json(json);
}

static void print_terms(const Glossary *glossary)
{
    if (!glossary_count(glossary))
        cli_print("This course has no glossary.\n");
    for (guint i = 0; i < glossary_count(glossary); i++)
        cli_print("%s\n", glossary_entry(glossary, i)->term);
}

static gboolean print_entry(Library *library, const Glossary *glossary, const CliArgs *args,
                            GError **error)
{
    g_autofree char *typed = g_strjoinv(" ", args->arguments);
    const GlossaryEntry *entry = glossary_find(glossary, typed);
    const char *nearest = entry ? NULL : glossary_suggest(glossary, typed);
    if (nearest)
        return input_error(error, "the glossary has no '%.70s'; did you mean '%s'?", typed,
                           nearest);
    if (!entry)
        return input_error(
            error, "the glossary has no '%.70s'; `warptutor search` looks in the lessons", typed);
    if (args->json) {
        g_autoptr(cJSON) json = entry_json(library, entry);
        cli_print_json(json);
        return TRUE;
    }
    g_autoptr(Document) document = document_new();
    library_write_entry(library, document, entry);
    cli_print_document(document);
    return TRUE;
}

static gboolean look_up(const CliArgs *args, GError **error)
{
    g_autoptr(Course) course = session_load_course(args->course_dir, error);
    g_autoptr(Library) library = course ? library_new(course) : NULL;
    const Glossary *glossary = library ? library_glossary(library, error) : NULL;
    if (!glossary)
        return FALSE;
    if (args->n_arguments)
        return print_entry(library, glossary, args, error);
    if (args->json)
        print_terms_json(library, glossary);
    else
        print_terms(glossary);
    return TRUE;
}

ExitStatus cmd_glossary(int argc, char **argv)
{
    static const CliUsage usage = {
        .arguments = "[TERM]",
        .summary =
            "Says what a term means, and which lesson first uses it. Alone, lists the terms.",
        .details = "Example:\n  warptutor glossary shared memory\n",
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    return cli_parse(&usage, argc, argv, &args, &error) && look_up(&args, &error) ? EXIT_DONE
                                                                                  : cli_fail(error);
}
