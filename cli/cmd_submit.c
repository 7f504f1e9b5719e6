/* warptutor submit: packs the workspace into a zip. */
#include "cli/commands.h"

#include "workspace/submit.h"

enum { MOST_LISTED = 12 };

static void print_json(const Submitted *submitted, const char *student)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "path", submitted->path);
    cJSON_AddStringToObject(json, "student", student);
    cJSON_AddNumberToObject(json, "answers", submitted->n_answers);
    cJSON_AddItemToObject(json, "packed", json_from_strings(submitted->packed));
    cJSON_AddItemToObject(json, "unanswered", json_from_strings(submitted->unanswered));
    cJSON_AddItemToObject(json, "changed", json_from_strings(submitted->changed));
    cJSON_AddItemToObject(json, "unstarted", json_from_strings(submitted->unstarted));
    cJSON_AddItemToObject(json, "left_out", json_from_strings(submitted->left_out));
    cli_print_json(json);
}

static void print_list(Ink ink, const char *heading, const GPtrArray *list, guint most)
{
    if (list->len == 0)
        return;
    cli_print_styled(ink, "\n%s (%u)\n", heading, list->len);
    for (guint i = 0; i < MIN(list->len, most); i++)
        cli_print("  %s\n", (const char *)list->pdata[i]);
    if (list->len > most)
        cli_print("  and %u more; `warptutor list` shows them\n", list->len - most);
}

static void print_text(const Submitted *submitted, const char *student)
{
    cli_print("Packed for %s: %u %s.\n", student, submitted->n_answers,
              submitted->n_answers == 1 ? "answer" : "answers");
    print_list(INK_BOLD, "Files", submitted->packed, G_MAXUINT);
    print_list(INK_WARN, "Unanswered", submitted->unanswered, MOST_LISTED);
    print_list(INK_WARN, "Changed since you answered, so answer again", submitted->changed,
               G_MAXUINT);
    print_list(INK_WARN, "Labs not started", submitted->unstarted, MOST_LISTED);
    print_list(INK_WARN, "Named variants left out; only <lab>.cu is marked", submitted->left_out,
               G_MAXUINT);
    cli_print_styled(INK_GOOD, "\nNow upload %s\n", submitted->path);
}

ExitStatus cmd_submit(int argc, char **argv)
{
    g_autofree char *assignment = NULL, *out = NULL;
    const GOptionEntry options[] = {
        { "assignment", 0, 0, G_OPTION_ARG_FILENAME, &assignment,
          "Pack one assignment, not the whole course", "ID" },
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Where to write the zip", "FILE.zip" },
        { 0 },
    };
    const CliUsage usage = {
        .summary = "Packs your answers and labs into a zip for you to upload. It sends nothing.",
        .details = "Example:\n  warptutor submit --assignment divergence --out ada.zip\n",
        .options = options,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    g_autoptr(Submitted) submitted = session ? submit_pack(session, assignment, out, &error) : NULL;
    if (!submitted)
        return cli_fail(error);
    (args.json ? print_json : print_text)(submitted, workspace_student(session->workspace));
    return EXIT_DONE;
}
