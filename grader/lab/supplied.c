/* Keeps the launcher and the headers that a lab supplies apart from the learner's own text. */
#include "grader/lab/checker.h"

#define KEEP_THE_KERNEL                                                                        \
    "The lab supplies solve, and compiles it after your file. So write no solve of your own, " \
    "and keep each kernel's name and parameters as the starter has them."

/* The first line that is the lab's; past the end if there is none. */
static guint first_supplied_line(const Checker *checker)
{
    const GArray *files = checker->cuda->files;
    g_autoptr(GArray) supplied = gather_files(checker->lab->supplied);
    const guint n_supplied = supplied->len - 1;
    return n_supplied && n_supplied < files->len
               ? g_array_index(files, GatheredFile, files->len - n_supplied).first_line
               : G_MAXUINT;
}

GArray *supplied_own_tokens(const Checker *checker)
{
    const guint end = first_supplied_line(checker);
    GArray *tokens = g_array_copy(checker->cuda->tokens);
    guint count = tokens->len;
    while (count > 0 && g_array_index(tokens, SourceToken, count - 1).line >= end)
        count--;
    return g_array_set_size(tokens, count);
}

static void name_lines(const GArray *files, char **text)
{
    g_autofree char *numbered = *text;
    *text = numbered ? gather_name_lines(files, numbered) : NULL;
}

static void place_finding(const GArray *files, guint first, Finding *finding)
{
    name_lines(files, &finding->message);
    name_lines(files, &finding->advice);
    if (finding->other_line >= first)
        finding->other_line = 0;
    if (finding->line < first)
        return;
    const char *file = gather_place(files, &finding->line)->name;
    g_autofree char *message = finding->message;
    finding->message =
        g_strdup_printf("%s (This is at line %u of %s.)", message, finding->line, file);
    finding->line = finding->other_line;
    finding->other_line = 0;
    if (finding->kind == VERDICT_COMPILE_ERROR && g_str_equal(file, GATHER_EPILOGUE) &&
        !finding->advice)
        finding->advice = g_strdup(KEEP_THE_KERNEL);
}

void supplied_place_findings(Checker *checker)
{
    const guint first = first_supplied_line(checker);
    if (first == G_MAXUINT)
        return;
    /* The learner's own headers are named later, by whatever shows the report. */
    g_autoptr(GArray) files = gather_files(checker->cuda->text);
    while (g_array_index(files, GatheredFile, 1).first_line < first)
        g_array_remove_index(files, 1);
    Report *report = checker->report;
    for (guint i = 0; i < report->findings->len; i++)
        place_finding(files, first, report->findings->pdata[i]);
    for (; report->n_lines > first; report->n_lines--)
        simt_counters_add(&report->lines[0], &report->lines[report->n_lines - 1]);
}
