#include "cli/cli.h"

#include "base/document/page.h"
#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static gboolean is_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || (g_ascii_isalpha(word[1]) && !word[2]));
}

/* Keeps the words that are arguments, and refuses the options that GLib did not know. */
static gboolean collect_arguments(char **words, CliArgs *args, GError **error)
{
    args->arguments = g_new0(char *, g_strv_length(words) + 1);
    gboolean options_ended = FALSE;
    for (char **word = words + 1; *word; word++) {
        if (options_ended || !is_option(*word))
            args->arguments[args->n_arguments++] = g_strdup(*word);
        else if (g_str_equal(*word, "--"))
            options_ended = TRUE;
        else
            return input_error(error, "unknown option %s; see `%s --help`", *word, g_get_prgname());
    }
    return TRUE;
}

gboolean cli_parse(const CliUsage *usage, int argc, char **argv, CliArgs *args, GError **error)
{
    const GOptionEntry common[] = {
        { "course", 0, 0, G_OPTION_ARG_FILENAME, &args->course_dir, "Use the course in DIR",
          "DIR" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &args->json, "Print the result as one JSON object",
          NULL },
        { 0 },
    };
    g_autofree char *name = g_strconcat("warptutor ", argv[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    if (usage->options)
        g_option_context_add_main_entries(context, usage->options, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    g_auto(GStrv) words = g_new0(char *, argc + 1);
    for (int i = 0; i < argc; i++)
        words[i] = g_strdup(argv[i]);
    if (!g_option_context_parse_strv(context, &words, error) ||
        !collect_arguments(words, args, error))
        return FALSE;
    if (args->n_arguments < usage->min_arguments || args->n_arguments > usage->max_arguments)
        return input_error(error, "usage: %s %s (see `%s --help`)", name,
                           usage->arguments ? usage->arguments : "[OPTION...]", name);
    return TRUE;
}

void cli_args_clear(CliArgs *args)
{
    g_free(args->course_dir);
    g_strfreev(args->arguments);
}

ExitStatus cli_fail(const GError *error)
{
    g_autofree char *message = text_printable(error->message);
    fflush(stdout);
    fprintf(stderr, "warptutor: %s\n", message);
    return error->domain == INTERNAL_ERROR ? EXIT_INTERNAL : EXIT_USAGE;
}

void cli_print(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *text = text_printable(raw);
    fputs(text, stdout);
}

void cli_print_json(const cJSON *json)
{
    g_autofree char *text = json_format(json);
    cli_print("%s", text);
}

/* The parameter of the escape sequence that shows an ink, or 0 for none. */
static int style_of(FILE *stream, Ink ink)
{
    static const int colours[INK_COUNT] = {
        [INK_FAINT] = 2, [INK_BAD] = 31, [INK_GOOD] = 32, [INK_WARN] = 33
    };
    const int colour = colours[ink & INK_COLOUR_MASK],
              style = colour ? colour : (ink & INK_BOLD) != 0;
    const char *no_color = g_getenv("NO_COLOR");
    const gboolean wanted =
        style && !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return wanted && isatty(fileno(stream)) ? style : 0;
}

static void write_styled(FILE *stream, Ink ink, const char *raw)
{
    const int style = style_of(stream, ink);
    g_autofree char *text = text_printable(raw);
    if (style)
        fprintf(stream, "\033[%dm%s\033[0m", style, text);
    else
        fputs(text, stream);
}

void cli_print_styled(Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    write_styled(stdout, ink, text);
}

void cli_write_document(FILE *stream, const Document *document, int columns)
{
    g_autoptr(Page) page = page_new(columns);
    page->medium = MEDIUM_STDOUT;
    page_add(page, document);
    g_autoptr(GString) run = g_string_new(NULL);
    for (int row = 0; row < page_height(page); row++) {
        const Cell *cells = rich_cells(page_at(page, row));
        for (int i = 0, end = rich_end(page_at(page, row)); i < end; i++) {
            cell_write(cells[i], run);
            if (i + 1 == end || cells[i + 1].ink != cells[i].ink) {
                write_styled(stream, cells[i].ink, run->str);
                g_string_truncate(run, 0);
            }
        }
        fputc('\n', stream);
    }
}

void cli_print_document(const Document *document)
{
    cli_write_document(stdout, document, CLI_WIDTH);
}

gboolean cli_read_line(char line[CLI_LINE_BYTES])
{
    fflush(stdout);
    gsize length = 0;
    int c = getchar();
    for (; c != EOF && c != '\n'; c = getchar())
        if (length + 1 < CLI_LINE_BYTES)
            line[length++] = (char)(c ? c : '\x7f');
    line[length] = '\0';
    g_strstrip(line);
    if (c == EOF || !isatty(STDIN_FILENO))
        cli_print("%s\n", line);
    return c != EOF || length > 0;
}

gboolean cli_line_quits(const char *line)
{
    return g_ascii_strcasecmp(line, "q") == 0 || g_ascii_strcasecmp(line, "quit") == 0;
}

gboolean cli_has_terminal(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}
