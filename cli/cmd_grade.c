/* warptutor grade marks a class, and warptutor merge joins the shards of a run that was split. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/cli.h"
#include "grader/class/grade.h"
#include "grader/class/output/outdir.h"
#include "grader/class/output/results.h"
#include "grader/class/table.h"
#include "workspace/session.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* ---- What both print when they are done ---- */

enum { MOST_STUDENTS = 20, MOST_REASONS = 3 };

static cJSON *record_json(const Record *record)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "student", record->student);
    cJSON_AddStringToObject(json, "name", record->name);
    cJSON_AddStringToObject(json, "status", status_name(record->status));
    cJSON_AddNumberToObject(json, "total", points_round(record->total));
    cJSON_AddBoolToObject(json, "late", record->late);
    cJSON_AddNumberToObject(json, "days_late", record->days_late);
    cJSON_AddNumberToObject(json, "bank_spent", record->bank_spent);
    cJSON_AddBoolToObject(json, "excused", record->excused);
    cJSON_AddItemToObject(json, "reasons", json_from_strings(record->reviews));
    cJSON_AddItemToObject(json, "notes", json_from_strings(record->notes));
    return json;
}

static cJSON *pair_json(const SimilarPair *pair)
{
    cJSON *json = cJSON_CreateObject(), *students = cJSON_AddArrayToObject(json, "students");
    for (guint side = 0; side < 2; side++)
        if (pair->sides[side]->record)
            cJSON_AddItemToArray(students, cJSON_CreateString(pair->sides[side]->name));
    cJSON_AddStringToObject(json, "lab", pair->lab);
    cJSON_AddNumberToObject(json, "score", points_round(pair->score));
    cJSON_AddNumberToObject(json, "source", points_round(pair->parts[FINGERPRINT_SOURCE]));
    cJSON_AddNumberToObject(json, "compiled", points_round(pair->parts[FINGERPRINT_COMPILED]));
    cJSON_AddStringToObject(json, "with", pair->sides[1]->kind);
    if (!pair->sides[1]->record)
        cJSON_AddStringToObject(json, "other", pair->sides[1]->name);
    return json;
}

static guint count_pairs(const Finished *finished)
{
    return finished->similarity ? finished->similarity->pairs->len : 0;
}

static void print_json(const Finished *finished, const Summary *summary)
{
    const Results *results = finished->results;
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "out", finished->folder);
    cJSON_AddStringToObject(json, "assignment", results_text(results, "assignment"));
    for (Status status = STATUS_GRADED; status < STATUS_COUNT; status++)
        cJSON_AddNumberToObject(json, status_name(status), summary->count[status]);
    cJSON_AddNumberToObject(json, "late", summary->late);
    cJSON_AddNumberToObject(json, "max", points_round(json_number(results->run, "max", 0)));
    cJSON_AddNumberToObject(json, "mean", points_round(summary->mean));
    cJSON_AddNumberToObject(json, "median", points_round(summary->median));
    cJSON_AddNumberToObject(json, "changes", finished->changes);
    cJSON_AddNumberToObject(json, "kernels", finished->kernels);
    cJSON_AddNumberToObject(json, "kernels_checked", finished->checked);
    cJSON_AddItemToObject(json, "remarks", json_from_strings(finished->remarks));
    cJSON *similar = cJSON_AddArrayToObject(json, "similar");
    for (guint i = 0; i < count_pairs(finished); i++)
        cJSON_AddItemToArray(
            similar, pair_json(&g_array_index(finished->similarity->pairs, SimilarPair, i)));
    cJSON *students = cJSON_AddArrayToObject(json, "students");
    for (guint i = 0; i < results->records->len; i++)
        cJSON_AddItemToArray(students, record_json(results->records->pdata[i]));
    cli_print_json(json);
}

static void print_line(const char *indent, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n\t", ' ');
    cli_print("%s%s\n", indent, line);
}

static void print_record(const Record *record)
{
    g_autofree char *who = *record->name ? g_strdup_printf("%s (%s)", record->student, record->name)
                                         : g_strdup(record->student);
    print_line("  ", who);
    const GPtrArray *reasons = record->reviews;
    for (guint i = 0; i < MIN(reasons->len, MOST_REASONS); i++)
        print_line("      ", reasons->pdata[i]);
    if (reasons->len > MOST_REASONS)
        cli_print("      and %u more reasons\n", reasons->len - MOST_REASONS);
}

static void print_status(const Results *results, Status status, guint count, const char *heading)
{
    if (count > 0)
        cli_print_styled(INK_WARN, "\n%s (%u)\n", heading, count);
    for (guint i = 0, shown = 0; i < results->records->len && shown < MOST_STUDENTS; i++) {
        const Record *record = results->records->pdata[i];
        if (record->status == status) {
            print_record(record);
            shown++;
        }
    }
    if (count > MOST_STUDENTS)
        cli_print("  and %u more, in notes.csv\n", count - MOST_STUDENTS);
}

static void print_files(const Finished *finished, const Summary *summary)
{
    const cJSON *run = finished->results->run, *sheet = json_member(run, "sheet");
    cli_print_styled(INK_BOLD, "\nIn %s\n", finished->folder);
    if (finished->has_upload) {
        const cJSON *header = json_member(sheet, "header");
        const int mark =
            cJSON_GetArraySize(header) - 1 - cJSON_IsTrue(json_member(sheet, "feedback"));
        cli_print("  upload.csv   to upload: \"%s\", out of %s\n",
                  cJSON_GetStringValue(cJSON_GetArrayItem(header, mark)),
                  points_text(json_number(sheet, "points", json_number(run, "max", 0))).text);
    }
    cli_print("  grades.csv   every mark\n"
              "  report.html  how the class did\n"
              "  feedback/    a file for each student\n"
              "  notes.csv    who is missing, late or for review, and why\n");
    if (finished->is_regrade)
        cli_print("  changes.csv  %u changed since the last run\n", finished->changes);
    if (summary->count[STATUS_REVIEW] > 0 && json_number(run, "shards", 1) == 1)
        cli_print(
            "\nThose for review have no mark yet. Decide them with `warptutor review %s`, or put\n"
            "your decisions in %s/overrides.csv and grade again.\n",
            finished->folder, finished->folder);
}

static void print_text(const Finished *finished, const Summary *summary)
{
    const Results *results = finished->results;
    cli_print_styled(INK_BOLD, "%s", results_text(results, "title"));
    if (json_number(results->run, "shards", 1) > 1)
        cli_print(", shard %g/%g", json_number(results->run, "shard", 0),
                  json_number(results->run, "shards", 1));
    cli_print("\n%u graded, %u for review, %u missing; %u late, %u with a note\n",
              summary->count[STATUS_GRADED], summary->count[STATUS_REVIEW],
              summary->count[STATUS_MISSING], summary->late, summary->noted);
    if (summary->count[STATUS_GRADED] > 0)
        cli_print("Mean %s and median %s, out of %s\n", points_text(summary->mean).text,
                  points_text(summary->median).text,
                  points_text(json_number(results->run, "max", 0)).text);
    if (finished->kernels > 0)
        cli_print("Distinct kernels: %u checked, %u from the cache\n", finished->checked,
                  finished->kernels - finished->checked);
    if (count_pairs(finished) > 0)
        cli_print("Pairs of similar kernels: %u, side by side in report.html\n",
                  count_pairs(finished));
    print_status(results, STATUS_REVIEW, summary->count[STATUS_REVIEW], "For review");
    print_status(results, STATUS_MISSING, summary->count[STATUS_MISSING], "Missing");
    print_files(finished, summary);
    for (guint i = 0; i < finished->remarks->len; i++)
        cli_print_styled(INK_WARN, "\n%s\n", (const char *)finished->remarks->pdata[i]);
}

static void finished_print(const Finished *finished, gboolean as_json)
{
    const Summary summary = results_summary(finished->results);
    (as_json ? print_json : print_text)(finished, &summary);
}

/* ---- grade ---- */

enum { BAR_WIDTH = 30, MAX_JOBS = 1024 };

static const char DETAILS[] =
    "A PATH is a folder, an archive, a download from Canvas, Moodle or Blackboard, or an\n"
    "answer sheet (CSV). Run the same command again to go on after a stop, or to regrade.\n"
    "An option that changes marks holds in later runs, until you change it or add --forget.\n\n"
    "Your own decisions go in DIR/overrides.csv, or in the file after --overrides:\n"
    "  student,item,value,note\n"
    "  ada,gemm-tiled,7.5,checked by hand   points for an item, or `full`, or `accept`\n"
    "  *,gemm-work.ridge,full,              one part, for everyone\n"
    "  ada,total,accept,                    the total: points, or the computed mark after all\n"
    "  ada,adjust,-2,                       add to the total\n"
    "  ada,gemm-tiled.why,clear+banks,      a written part: the lines of its rubric that apply\n"
    "  ada,gemm-tiled:17,comment,Why 33?    a comment, on a line, a part, an item or `total`\n"
    "  ada,late,2 days,                     or yes, or no; also: excused,yes\n"
    "  ada,due,2027-03-08 23:59,extension   her own deadline; also: submitted,TIME\n"
    "  ada,bank,3,                          the late days that she had left\n"
    "  ada,owner,uploader,                  the upload is hers, whatever id is in it\n"
    "  ada,use,second.zip,                  which of her uploads counts\n"
    "  *,ignore,report.pdf,                 which files are not work to be marked\n"
    "  ada,gemm-tiled,mine.cu,              which file is that lab's kernel\n\n"
    "Example:\n"
    "  warptutor grade submissions.zip --roster export.csv --out marks\n";

typedef struct {
    char *out, *assignment, *roster, *column, *overrides, *due, *penalty, *shard, *jobs,
        *gradescope, *groups, *term;
    gboolean forgets;
} GradeArguments;

static void words_clear(GradeArguments *words)
{
    char *const all[] = { words->out,       words->assignment, words->roster,  words->column,
                          words->overrides, words->due,        words->penalty, words->shard,
                          words->jobs,      words->gradescope, words->groups,  words->term };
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
                               .groups = words->groups,
                               .overrides = words->overrides,
                               .course_dir = args->course_dir,
                               .late_penalty = NAN,
                               .forgets = words->forgets,
                               .due = words->due,
                               .term = words->term,
                               .gradescope = words->gradescope,
                               .jobs = available_cores(),
                               .shards = 1,
                               .progress = watched ? draw_bar : NULL };
    if (!words->out || !*words->out)
        return input_error(error, "say where the marks go with --out DIR");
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
        WORD("groups", groups, "Who is in which group, for work done together", "FILE"),
        WORD("overrides", overrides, "Your own decisions, in a file of any name", "FILE"),
        WORD("due", due, "The deadline, for Blackboard's attempt times", "TIME"),
        WORD("late-penalty", penalty, "Take this share off the mark for late work", "PERCENT"),
        WORD("term", term, "Where the other assignments' marks are (default: beside DIR)",
             "FOLDER"),
        { "forget", 0, 0, G_OPTION_ARG_NONE, &words.forgets,
          "Take no option over from the last run in DIR", NULL },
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

/* ---- merge ---- */

ExitStatus cmd_merge(int argc, char **argv)
{
    g_autofree char *out = NULL;
    const GOptionEntry options[] = {
        { "out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the marks in DIR", "DIR" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "DIR... --out DIR",
        .summary = "Joins the folders that `grade --shard` wrote into what one run would have.",
        .details = "Example:\n  warptutor merge shards/* --out marks\n",
        .options = options,
        .min_arguments = 1,
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    if (!out || !*out) {
        input_error(&error, "say where the marks go with --out DIR");
        return cli_fail(error);
    }
    g_autoptr(Finished) finished = merge_shards((const char *const *)args.arguments, out, &error);
    if (!finished)
        return cli_fail(error);
    finished_print(finished, args.json);
    return EXIT_DONE;
}
