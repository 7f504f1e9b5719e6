/* warptutor grade: marks a class. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/finished.h"
#include "grader/class/grade.h"
#include "grader/class/table.h"
#include "workspace/session.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, MAX_JOBS = 1024 };

static const char DETAILS[] =
    "A PATH is a folder, an archive, a download from Canvas, Moodle or Blackboard, or an\n"
    "answer sheet (CSV). Run the same command again to go on after a stop, or to regrade.\n\n"
    "Your own decisions go in DIR/overrides.csv, or in the file after --overrides:\n"
    "  student,item,value,note\n"
    "  ada,gemm-tiled,7.5,checked by hand   points for an item, or `full`, or `accept`\n"
    "  *,gemm-work.ridge,full,              one part, for everyone\n"
    "  ada,total,accept,                    the total: points, or the computed mark after all\n"
    "  ada,adjust,-2,                       add to the total\n"
    "  ada,late,no,extension                also: excused,yes\n"
    "  ada,owner,uploader,                  the upload is hers, whatever id is in it\n"
    "  ada,use,second.zip,                  which of her uploads counts\n"
    "  ada,gemm-tiled,mine.cu,              which file is that lab's kernel\n\n"
    "Example:\n"
    "  warptutor grade submissions.zip --roster export.csv --out marks\n";

typedef struct {
    char *out, *assignment, *roster, *column, *overrides, *due, *penalty, *shard, *jobs,
        *gradescope;
} GradeArguments;

static void words_clear(GradeArguments *words)
{
    char *const all[] = { words->out,       words->assignment, words->roster,  words->column,
                          words->overrides, words->due,        words->penalty, words->shard,
                          words->jobs,      words->gradescope };
    for (gsize i = 0; i < G_N_ELEMENTS(all); i++)
        g_free(all[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GradeArguments, words_clear)

static void draw_bar(const char *step, guint done, guint total)
{
    const guint every = MAX(total / 200, 1), filled = (guint)((guint64)done * BAR_WIDTH / total);
    if (done == total)
        fputs("\r\033[K", stderr);
    else if (done % every == 0)
        fprintf(stderr, "\r%s [%-*.*s] %u/%u", step, BAR_WIDTH, (int)filled,
                "##############################", done, total);
}

/* The cores that this process may use, which under Slurm are fewer than the machine's. */
static guint available_cores(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (guint)CPU_COUNT(&set)
                                                       : g_get_num_processors();
}

static gboolean read_count(const char *text, guint least, guint most, guint *count)
{
    guint64 value = 0;
    if (!text || !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return FALSE;
    *count = (guint)value;
    return TRUE;
}

static gboolean read_shard(const char *text, GradeOptions *options, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    return (parts[0] && read_count(parts[1], 1, MAX_SHARDS, &options->shards) &&
            read_count(parts[0], 0, options->shards - 1, &options->shard)) ||
           input_error(error, "--shard takes I/N, with I from 0 to N-1, such as 0/16");
}

static gboolean read_penalty(const char *text, GradeOptions *options, GError **error)
{
    g_autofree char *number = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    return (cell_number(number, &options->late_penalty) && options->late_penalty >= 0 &&
            options->late_penalty <= 100) ||
           input_error(error, "--late-penalty takes a percentage from 0 to 100");
}

static gboolean read_options(const GradeArguments *words, const CliArgs *args,
                             GradeOptions *options, GError **error)
{
    const gboolean watched = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    *options = (GradeOptions){ .paths = (const char *const *)args->arguments,
                               .out = words->out,
                               .assignment = words->assignment,
                               .roster = words->roster,
                               .column = words->column,
                               .overrides = words->overrides,
                               .due = words->due,
                               .gradescope = words->gradescope,
                               .jobs = available_cores(),
                               .shards = 1,
                               .progress = watched ? draw_bar : NULL };
    if (!words->out || !*words->out)
        return input_error(error, "say where the marks go with --out DIR");
    if (words->column && !words->roster)
        return input_error(error, "--column chooses a column of the --roster, and there is none");
    if (words->gradescope && (words->roster || words->shard || args->n_arguments > 1))
        return input_error(error, "--gradescope takes one PATH, and neither --roster nor --shard");
    if (words->jobs && !read_count(words->jobs, 1, MAX_JOBS, &options->jobs))
        return input_error(error, "--jobs takes a number from 1 to %d", MAX_JOBS);
    return (!words->shard || read_shard(words->shard, options, error)) &&
           (!words->penalty || read_penalty(words->penalty, options, error));
}

ExitStatus cmd_grade(int argc, char **argv)
{
    g_auto(GradeArguments) words = { 0 };
#define WORD(name, field, help, value)                               \
    {                                                                \
        name, 0, 0, G_OPTION_ARG_FILENAME, &words.field, help, value \
    }
    const GOptionEntry entries[] = {
        WORD("out", out, "Write the marks in DIR", "DIR"),
        WORD("assignment", assignment, "Grade one assignment, not the whole course", "ID"),
        WORD("roster", roster, "The gradebook's export, or a list of ids", "FILE"),
        WORD("column", column, "The gradebook's column for this assignment", "NAME"),
        WORD("overrides", overrides, "Your own decisions; remembered for regrades", "FILE"),
        WORD("due", due, "The deadline, for Blackboard's attempt times", "TIME"),
        WORD("late-penalty", penalty, "Take this share off the mark for late work", "PERCENT"),
        WORD("jobs", jobs, "Use N cores (default: all)", "N"),
        WORD("shard", shard, "Grade share I (from 0) of N, for `merge`", "I/N"),
        WORD("gradescope", gradescope, "Inside Gradescope: its metadata file", "FILE"),
        { 0 },
    };
    const CliUsage usage = { .arguments = "PATH... --out DIR",
                             .summary = "Marks a class's submissions, each on its own variant.",
                             .details = DETAILS,
                             .options = entries,
                             .min_arguments = 1,
                             .max_arguments = G_MAXUINT };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    GradeOptions options = { 0 };
    if (!cli_parse(&usage, argc, argv, &args, &error) ||
        !read_options(&words, &args, &options, &error))
        return cli_fail(error);
    g_autoptr(Course) course = session_load_course(args.course_dir, &error);
    g_autoptr(Finished) finished = course ? grade_class(course, &options, &error) : NULL;
    if (!finished)
        return cli_fail(error);
    finished_print(finished, args.json);
    return EXIT_DONE;
}
