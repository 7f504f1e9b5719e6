/* warptutor lesson: prints a lesson, with every step of its drawings. */
#include "cli/commands.h"

#include "base/document/page.h"
#include "course/lesson.h"
#include "workspace/session.h"

static void print_json(const Item *item, const char *markdown, const Document *lesson)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    g_autofree char *text = document_plain(lesson, CLI_WIDTH);
    cJSON_AddStringToObject(json, "id", item->id);
    cJSON_AddStringToObject(json, "title", item->title);
    cJSON_AddStringToObject(json, "unit", item->unit->id);
    cJSON_AddStringToObject(json, "markdown", markdown);
    cJSON_AddStringToObject(json, "text", text);
    cli_print_json(json);
}

static void print_html(const Item *item, const Document *lesson)
{
    g_autofree char *title = g_markup_escape_text(item->title, -1), *body = document_html(lesson);
    cli_print("<!doctype html>\n<meta charset=utf-8>\n<title>%s</title>\n"
              "<style>body{font:1rem/1.5 sans-serif;max-width:46rem;margin:auto;padding:1rem}"
              "pre{line-height:1.2;overflow-x:auto}pre small{font-size:inherit;opacity:.6}"
              "figure{margin:1rem 0}td,th{padding:0 .5rem}.n{text-align:right}</style>\n%s",
              title, body);
}

static gboolean print_lesson(const CliArgs *args, gboolean html, GError **error)
{
    g_autoptr(Course) course = session_load_course(args->course_dir, error);
    const Item *item = course ? course_item(course, args->arguments[0], error) : NULL;
    g_autofree char *text = item ? item_lesson(item, error) : NULL;
    if (!text)
        return FALSE;
    g_autoptr(Document) lesson = document_new();
    document_heading(lesson, "%s", item->title)->level = 1;
    document_gap(lesson);
    lesson_write(lesson, *text ? text : "This item has no lesson.");
    if (args->json)
        print_json(item, text, lesson);
    else if (html)
        print_html(item, lesson);
    else
        cli_print_document(lesson);
    return TRUE;
}

ExitStatus cmd_lesson(int argc, char **argv)
{
    gboolean html = FALSE;
    const GOptionEntry options[] = {
        { "html", 0, 0, G_OPTION_ARG_NONE, &html, "Print it as a web page", NULL },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "EXERCISE",
        .summary = "Prints the lesson of an exercise or a lab, with every step of its drawings.",
        .details = "Example:\n  warptutor lesson coalescing\n",
        .options = options,
        .min_arguments = 1,
        .max_arguments = 1,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    return cli_parse(&usage, argc, argv, &args, &error) && print_lesson(&args, html, &error)
               ? EXIT_DONE
               : cli_fail(error);
}
