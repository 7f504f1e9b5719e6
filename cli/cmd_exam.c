/* warptutor exam: a timed mock exam on plain stdin, and its marked review. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/printout.h"
#include "workspace/drill.h"
#include "workspace/exam_review.h"
#include "workspace/session.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

typedef struct {
    gint minutes; /* NOT_GIVEN, unless the option is */
    gint64 seed;
    gboolean afresh, status, hand_in;
} ExamOptions;

enum { NOT_GIVEN = G_MININT, MILLISECONDS = 1000 };

/* ---- Where it stands, and its marks ---- */

static void print_paper(const Exam *exam)
{
    for (guint i = 0; i < exam_count(exam); i++)
        cli_print("%3u. %-52s %u of %u answered\n", i + 1, exam_question(exam, i)->item->title,
                  exam_answered(exam, i), exam_question(exam, i)->n_parts);
}

static void print_running(const Exam *exam)
{
    g_autofree char *clock = exam_clock_text(exam_seconds_left(exam, drill_now()));
    print_paper(exam);
    cli_print("The clock is running, with %s left. `warptutor exam` goes on with the exam.\n",
              clock);
}

static void print_review(const ExamReview *review)
{
    g_autoptr(Document) document = document_new();
    for (guint i = 0; i < exam_count(review->exam); i++)
        exam_review_write_question(review, i, document);
    document_heading(document, "Your marks");
    document_gap(document);
    exam_review_write_summary(review, document);
    cli_print_document(document);
}

static void add_points(cJSON *json, double points, double max_points)
{
    cJSON_AddNumberToObject(json, "score", points);
    cJSON_AddNumberToObject(json, "max_score", max_points);
}

/* `marks` is NULL while the exam runs, and then nothing here tells right from wrong. */
static cJSON *question_json(const Exam *exam, guint index, const Marks *marks)
{
    cJSON *json =
        printout_of(exam_question(exam, index), NULL, marks ? PRINTOUT_ANSWERS : PRINTOUT_SEALED);
    guint part = 0;
    cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, json_member(json, "parts")) {
        if (exam_typed(exam, index, part))
            cJSON_AddStringToObject(entry, "typed", exam_typed(exam, index, part));
        if (marks)
            cJSON_AddStringToObject(entry, "verdict",
                                    mark_verdict_name(marks->parts[part].verdict));
        part++;
    }
    if (marks)
        add_points(json, marks->points, marks->max_points);
    return json;
}

static void add_review(cJSON *json, const ExamReview *review)
{
    add_points(json, review->points, review->max_points);
    cJSON *skills = cJSON_AddArrayToObject(json, "skills");
    for (guint i = 0; i < review->skills->len; i++) {
        const SkillScore *skill = &g_array_index(review->skills, SkillScore, i);
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "id", skill->id);
        cJSON_AddStringToObject(entry, "title", skill->title);
        add_points(entry, skill->points, skill->max_points);
        cJSON_AddItemToArray(skills, entry);
    }
    cJSON *reread = cJSON_AddArrayToObject(json, "reread");
    for (guint i = 0; i < review->reread->len; i++)
        cJSON_AddItemToArray(reread,
                             cJSON_CreateString(((const Item *)review->reread->pdata[i])->id));
}

static void print_json(const Exam *exam, const ExamReview *review)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "state", review ? "over" : "running");
    cJSON_AddNumberToObject(json, "seconds_left", (double)exam_seconds_left(exam, drill_now()));
    if (review)
        add_review(json, review);
    cJSON *questions = cJSON_AddArrayToObject(json, "questions");
    for (guint i = 0; i < exam_count(exam); i++)
        cJSON_AddItemToArray(questions,
                             question_json(exam, i, review ? review->marks->pdata[i] : NULL));
    cli_print_json(json);
}

/* Prints the marks if the exam is over or `hand_in` ends it, and otherwise how far it has got. */
static gboolean report(Exam *exam, gboolean hand_in, gboolean json, GError **error)
{
    const gint64 now = drill_now();
    if (exam_state(exam, now) == EXAM_NONE)
        return input_error(error, "another window has started a new exam in place of this one");
    const gboolean is_over = hand_in || exam_state(exam, now) != EXAM_RUNNING;
    if (is_over && !exam_hand_in(exam, now, error))
        return FALSE;
    g_autoptr(ExamReview) review = is_over ? exam_review_new(exam) : NULL;
    if (json)
        print_json(exam, review);
    else if (review)
        print_review(review);
    else
        print_running(exam);
    return TRUE;
}

/* ---- Sitting it ---- */

typedef struct {
    Exam *exam;
    guint question, part; /* past the last question, the learner sees the whole paper */
    gboolean stopped, hands_in;
} Sitting;

static void print_place(const Sitting *sitting)
{
    if (sitting->question == exam_count(sitting->exam)) {
        cli_print("\n");
        print_paper(sitting->exam);
        cli_print("Type :N to go to question N, or :done to hand the exam in.\n");
        return;
    }
    const Question *question = exam_question(sitting->exam, sitting->question);
    const char *typed = exam_typed(sitting->exam, sitting->question, sitting->part);
    g_autoptr(Document) document = document_new();
    if (sitting->part == 0) {
        document_heading(document, "Question %u of %u: %s", sitting->question + 1,
                         exam_count(sitting->exam), question->item->title);
        document_gap(document);
        question_write(document, question);
    }
    Document *body = printout_write_part(document, &question->parts[sitting->part]);
    if (typed)
        document_text(body, INK_PLAIN, "You answered %s. An empty line keeps that.", typed);
    cli_print("\n");
    cli_print_document(document);
}

/* FALSE when the input ends or the time does. */
static gboolean read_in_time(const Exam *exam, char line[CLI_LINE_BYTES])
{
    const gint64 left = exam_seconds_left(exam, drill_now());
    g_autofree char *clock = exam_clock_text(left);
    cli_print("[%s left] > ", clock);
    fflush(stdout);
    for (gint64 wait = left; wait > 0; wait = exam_seconds_left(exam, drill_now()))
        if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, MILLISECONDS) > 0)
            return cli_read_line(line);
    tcflush(STDIN_FILENO, TCIFLUSH); /* or a half-typed answer would go to the shell */
    cli_print("\nThe time is up.\n");
    return FALSE;
}

/* These two return whether the learner has moved on. */

static gboolean obey(Sitting *sitting, const char *command)
{
    const guint count = exam_count(sitting->exam);
    guint64 number = count + 1;
    sitting->hands_in = sitting->stopped = g_str_equal(command, ":done");
    if (!sitting->stopped && !g_str_equal(command, ":list") &&
        !(*command == ':' && count &&
          g_ascii_string_to_unsigned(command + 1, 10, 1, count, &number, NULL))) {
        cli_print(
            "There are no hints in an exam. Type :N for a question up to %u, :list, :done or q.\n",
            count);
        return FALSE;
    }
    sitting->question = (guint)number - 1;
    sitting->part = 0;
    return TRUE;
}

static gboolean take_answer(Sitting *sitting, const char *line)
{
    const Question *question = exam_question(sitting->exam, sitting->question);
    g_autoptr(GError) error = NULL;
    if (*line &&
        !exam_answer(sitting->exam, sitting->question, sitting->part, line, drill_now(), &error)) {
        cli_print("Not recorded: %s\n", error->message);
        sitting->stopped = exam_state(sitting->exam, drill_now()) != EXAM_RUNNING;
        return FALSE;
    }
    if (*line) {
        g_auto(Mark) receipt = exam_receipt(sitting->exam, sitting->question, sitting->part);
        printout_mark(&question->parts[sitting->part], &receipt);
    }
    sitting->part = (sitting->part + 1) % question->n_parts;
    sitting->question += sitting->part == 0;
    return TRUE;
}

/* Returns whether the learner handed it in. */
static gboolean sit(Exam *exam)
{
    Sitting sitting = { .exam = exam };
    while (sitting.question < exam_count(exam) &&
           exam_answered(exam, sitting.question) == exam_question(exam, sitting.question)->n_parts)
        sitting.question++;
    setvbuf(stdin, NULL, _IONBF, 0); /* poll cannot see what stdio has read ahead */
    cli_print("Type an answer, or an empty line to skip. :N goes to question N, :list shows them\n"
              "all, :done hands the exam in, and q leaves with the clock still running.\n");
    char line[CLI_LINE_BYTES];
    for (gboolean moved = TRUE; !sitting.stopped;) {
        if (moved)
            print_place(&sitting);
        if (!read_in_time(exam, line) || cli_line_quits(line))
            break;
        const gboolean is_command =
            *line == ':' || g_str_equal(line, "?") || g_str_equal(line, "!");
        if (is_command)
            moved = obey(&sitting, line);
        else
            moved = sitting.question == exam_count(exam) || take_answer(&sitting, line);
    }
    cli_print("\n");
    return sitting.hands_in;
}

/* ---- The command ---- */

/* An exam that is running goes on, and one that ran out of time unseen shows its marks first. */
static Exam *open_exam(const Session *session, const CliArgs *args, const ExamOptions *options,
                       GError **error)
{
    const ExamState state = exam_stored_state(session->workspace, drill_now());
    const gboolean sets_paper =
        options->afresh || args->n_arguments || options->minutes != NOT_GIVEN;
    const gboolean only_reports = options->status || options->hand_in;
    if (sets_paper && only_reports) {
        input_error(error, "--status and --hand-in are about the exam that you have started, so "
                           "they take no units, --minutes or --new");
        return NULL;
    }
    if (sets_paper && state == EXAM_RUNNING && !options->afresh) {
        input_error(error, "an exam is running; `warptutor exam` goes on with it, --hand-in ends "
                           "it, and --new gives it up for another");
        return NULL;
    }
    if (!sets_paper &&
        (only_reports || args->json || state == EXAM_RUNNING || state == EXAM_OUT_OF_TIME))
        return exam_resume(session->course, session->workspace, error);
    return exam_start(session->course, session->workspace, (const char *const *)args->arguments,
                      options->minutes == NOT_GIVEN ? EXAM_USUAL_MINUTES : options->minutes,
                      (guint32)options->seed, drill_now(), error);
}

static gboolean run_exam(const CliArgs *args, const ExamOptions *options, GError **error)
{
    g_autoptr(Session) session = session_open(args->course_dir, error);
    g_autoptr(Exam) exam = session ? open_exam(session, args, options, error) : NULL;
    if (!exam)
        return FALSE;
    const gboolean asks = !options->status && !options->hand_in && !args->json &&
                          exam_state(exam, drill_now()) == EXAM_RUNNING;
    return report(exam, asks ? sit(exam) : options->hand_in, args->json, error);
}

ExitStatus cmd_exam(int argc, char **argv)
{
    ExamOptions options = { .minutes = NOT_GIVEN, .seed = g_random_int() };
    const GOptionEntry entries[] = {
        { "minutes", 0, 0, G_OPTION_ARG_INT, &options.minutes, "Allow N minutes (30)", "N" },
        { "status", 0, 0, G_OPTION_ARG_NONE, &options.status,
          "Only show the time left, or the last exam's marks", NULL },
        { "hand-in", 0, 0, G_OPTION_ARG_NONE, &options.hand_in, "End the exam, and show its marks",
          NULL },
        { "new", 0, 0, G_OPTION_ARG_NONE, &options.afresh, "Give up a running exam for a new one",
          NULL },
        { "seed", 0, 0, G_OPTION_ARG_INT64, &options.seed, "Draw the same paper as before", "N" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "[UNIT...]",
        .summary = "Starts a timed mock exam with fresh numbers, or goes on with one.",
        .details =
            "A UNIT may also be an exercise or a skill. An exam never changes your answers.\n"
            "--json asks nothing: it prints the paper, with its marks once it is over.\n",
        .options = entries,
        .max_arguments = G_MAXUINT,
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    return cli_parse(&usage, argc, argv, &args, &error) && run_exam(&args, &options, &error)
               ? EXIT_DONE
               : cli_fail(error);
}
