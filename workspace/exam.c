/* The "exam" section of progress.json:
 *   {"id": "5f0c...", "started": 1798896000, "deadline": 1798897800, "handed_in": 1798897412,
 *    "questions": [{"exercise": "vector-grid", "variant": 83121, "hash": "9a41...",
 *                   "answers": {"blocks": "4"}}]} */
#include "workspace/exam.h"

#include "base/error.h"
#include "workspace/drill.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, SECONDS_PER_PART = 2 * MINUTE };

static const char section_name[] = "exam";

struct Exam {
    Workspace *workspace;
    char *id;
    GPtrArray *questions;
    guint left_out;
};

static gint64 stored_time(const cJSON *section, const char *key)
{
    const double time = json_number(section, key, 0);
    return (gint64)CLAMP(time, 0, 1e12);
}

static ExamState state_of(const cJSON *section, gint64 now)
{
    if (!json_string(section, "id"))
        return EXAM_NONE;
    if (json_member(section, "handed_in"))
        return EXAM_HANDED_IN;
    return now < stored_time(section, "deadline") ? EXAM_RUNNING : EXAM_OUT_OF_TIME;
}

ExamState exam_stored_state(const Workspace *workspace, gint64 now)
{
    return state_of(workspace_section(workspace, section_name), now);
}

gint64 exam_stored_deadline(const Workspace *workspace)
{
    return stored_time(workspace_section(workspace, section_name), "deadline");
}

static gboolean holds_exam(const cJSON *section, const Exam *exam)
{
    return g_str_equal(json_text(section, "id"), exam->id);
}

/* NULL once another exam has replaced it. */
static const cJSON *stored(const Exam *exam)
{
    const cJSON *section = workspace_section(exam->workspace, section_name);
    return holds_exam(section, exam) ? section : NULL;
}

static Exam *exam_new(Workspace *workspace, const char *id)
{
    Exam *exam = g_new(Exam, 1);
    *exam = (Exam){ workspace, g_strdup(id),
                    g_ptr_array_new_with_free_func((GDestroyNotify)question_free), 0 };
    return exam;
}

void exam_free(Exam *exam)
{
    if (!exam)
        return;
    g_free(exam->id);
    g_ptr_array_unref(exam->questions);
    g_free(exam);
}

/* ---- Setting a paper ---- */

/* How much of `item` the paper already covers: its skills count most, and then its unit. */
static double overlap(const Item *item, const GPtrArray *paper)
{
    enum { FOR_SKILLS = 100 };
    const guint n_skills = g_strv_length((char **)item->skills);
    double sum = 0;
    for (guint i = 0; i < paper->len; i++) {
        const Item *chosen = paper->pdata[i];
        for (const char *const *skill = item->skills; *skill; skill++)
            sum += g_strv_contains(chosen->skills, *skill) ? (double)FOR_SKILLS / n_skills : 0;
        sum += chosen->unit == item->unit;
    }
    return sum;
}

/* Takes from `pool` the exercise of at most `room` parts that overlaps the paper least, choosing
 * among equals by chance. NULL if none fits. */
static const Item *take_exercise(GPtrArray *pool, const GPtrArray *paper, guint room, GRand *random)
{
    guint best = pool->len;
    double least = G_MAXDOUBLE;
    for (guint i = 0; i < pool->len; i++) {
        const Item *item = pool->pdata[i];
        const double cost = overlap(item, paper) + g_rand_double(random) / 2;
        if (item->n_parts <= room && cost < least) {
            best = i;
            least = cost;
        }
    }
    return best < pool->len ? g_ptr_array_steal_index(pool, best) : NULL;
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const Item *first = *(const Item *const *)a, *second = *(const Item *const *)b;
    return (int)map_index(first->course, first->id) - (int)map_index(second->course, second->id);
}

/* No exercise comes twice. If even the shortest needs more than `seconds`, it is the paper. */
static GPtrArray *choose_paper(GPtrArray *pool, gint64 seconds, GRand *random)
{
    guint shortest = G_MAXUINT;
    for (guint i = 0; i < pool->len; i++)
        shortest = MIN(shortest, ((const Item *)pool->pdata[i])->n_parts);
    GPtrArray *paper = g_ptr_array_new();
    guint room = MAX((guint)(seconds / SECONDS_PER_PART), shortest);
    /* Long exercises must have their turn without crowding out the rest. So the first may take two
     * thirds of the paper, and each of the others a third while there are any so short. */
    const guint first = MAX(2 * room / 3, shortest), later = MAX(room / 3, shortest);
    for (;;) {
        const Item *item =
            take_exercise(pool, paper, MIN(room, paper->len ? later : first), random);
        item = item ? item : take_exercise(pool, paper, room, random);
        if (!item)
            break;
        g_ptr_array_add(paper, (gpointer)item);
        room -= item->n_parts;
    }
    g_ptr_array_sort(paper, compare_places);
    return paper;
}

typedef struct {
    const Exam *exam;
    gint64 started, deadline;
} NewPaper;

static void store_paper(cJSON *section, gpointer data)
{
    const NewPaper *paper = data;
    cJSON *questions = cJSON_CreateArray();
    for (guint i = 0; i < exam_count(paper->exam); i++) {
        const Question *question = exam_question(paper->exam, i);
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "exercise", question->item->id);
        cJSON_AddNumberToObject(json, "variant", question->variant);
        cJSON_AddStringToObject(json, "hash", question->hash);
        cJSON_AddItemToArray(questions, json);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(section, "handed_in");
    json_put(section, "id", cJSON_CreateString(paper->exam->id));
    json_put(section, "started", cJSON_CreateNumber((double)paper->started));
    json_put(section, "deadline", cJSON_CreateNumber((double)paper->deadline));
    json_put(section, "questions", questions);
}

Exam *exam_start(Course *course, Workspace *workspace, const char *const *scopes, int minutes,
                 guint32 seed, gint64 now, GError **error)
{
    if (minutes < 1 || minutes > EXAM_MOST_MINUTES) {
        input_error(error, "an exam takes from 1 to %d minutes", EXAM_MOST_MINUTES);
        return NULL;
    }
    g_autoptr(GPtrArray) pool = drill_exercises(course, scopes, error);
    if (!pool)
        return NULL;
    const gint64 seconds = (gint64)minutes * MINUTE;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) items = choose_paper(pool, seconds, random);
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(Exam) exam = exam_new(workspace, id);
    for (guint i = 0; i < items->len; i++) {
        Question *question = drill_draw_fresh(items->pdata[i], workspace, random, NULL, error);
        if (!question)
            return NULL;
        g_ptr_array_add(exam->questions, question);
    }
    return workspace_edit_section(workspace, section_name, store_paper,
                                  &(NewPaper){ exam, now, now + seconds }, error)
               ? g_steal_pointer(&exam)
               : NULL;
}

/* ---- Sitting it ---- */

/* NULL if it can no longer be asked as it was. */
static Question *draw_again(Course *course, const cJSON *json)
{
    const Item *item = course_item(course, json_text(json, "exercise"), NULL);
    const double variant = json_number(json, "variant", 0);
    if (!item || !drill_takes(item) || variant < 0 || variant > G_MAXUINT32)
        return NULL;
    g_autoptr(Question) question = question_draw(item, (Variant)variant, NULL);
    return question && g_str_equal(question->hash, json_text(json, "hash"))
               ? g_steal_pointer(&question)
               : NULL;
}

Exam *exam_resume(Course *course, Workspace *workspace, GError **error)
{
    const cJSON *section = workspace_section(workspace, section_name), *json = NULL;
    if (!json_string(section, "id")) {
        input_error(error, "you have not started a mock exam yet");
        return NULL;
    }
    Exam *exam = exam_new(workspace, json_string(section, "id"));
    const cJSON *questions = json_member(section, "questions");
    cJSON_ArrayForEach (json, questions) {
        Question *question = draw_again(course, json);
        if (question)
            g_ptr_array_add(exam->questions, question);
        exam->left_out += !question;
    }
    return exam;
}

guint exam_count(const Exam *exam)
{
    return exam->questions->len;
}

guint exam_left_out(const Exam *exam)
{
    return exam->left_out;
}

const Question *exam_question(const Exam *exam, guint question)
{
    return exam->questions->pdata[question];
}

ExamState exam_state(const Exam *exam, gint64 now)
{
    return state_of(stored(exam), now);
}

gint64 exam_seconds_left(const Exam *exam, gint64 now)
{
    return exam_state(exam, now) == EXAM_RUNNING ? exam_stored_deadline(exam->workspace) - now : 0;
}

gint64 exam_allowed(const Exam *exam)
{
    return stored_time(stored(exam), "deadline") - stored_time(stored(exam), "started");
}

gint64 exam_taken(const Exam *exam)
{
    return stored_time(stored(exam), "handed_in") - stored_time(stored(exam), "started");
}

char *exam_clock_text(gint64 seconds)
{
    const int left = (int)CLAMP(seconds, 0, G_MAXINT);
    return left < HOUR
               ? g_strdup_printf("%d:%02d", left / MINUTE, left % MINUTE)
               : g_strdup_printf("%d:%02d:%02d", left / HOUR, left % HOUR / MINUTE, left % MINUTE);
}

static cJSON *stored_question(const cJSON *section, const Question *question)
{
    return json_find(json_member(section, "questions"), "exercise", question->item->id);
}

const char *exam_typed(const Exam *exam, guint question, guint part)
{
    const Question *asked = exam_question(exam, question);
    return json_string(json_member(stored_question(stored(exam), asked), "answers"),
                       asked->parts[part].id);
}

guint exam_answered(const Exam *exam, guint question)
{
    guint count = 0;
    for (guint part = 0; part < exam_question(exam, question)->n_parts; part++)
        count += exam_typed(exam, question, part) != NULL;
    return count;
}

typedef struct {
    const Exam *exam;
    const Part *part;
    const char *typed;
    gint64 now;
    gboolean stored;
} ExamEdit;

/* The state is read under the workspace's lock, since another window may have ended the exam. */
static void store_answer(cJSON *section, gpointer data)
{
    ExamEdit *edit = data;
    cJSON *question = stored_question(section, edit->part->question);
    edit->stored =
        question && holds_exam(section, edit->exam) && state_of(section, edit->now) == EXAM_RUNNING;
    if (edit->stored)
        json_put(json_put_object(question, "answers"), edit->part->id,
                 cJSON_CreateString(edit->typed));
}

gboolean exam_answer(Exam *exam, guint question, guint part, const char *typed, gint64 now,
                     GError **error)
{
    ExamEdit edit = { exam, &exam_question(exam, question)->parts[part], typed, now, FALSE };
    g_autofree char *reading = mark_preview(edit.part, typed, error);
    return reading &&
           workspace_edit_section(exam->workspace, section_name, store_answer, &edit, error) &&
           (edit.stored || input_error(error, "the exam is over, so this answer does not count"));
}

Mark exam_receipt(const Exam *exam, guint question, guint part)
{
    const char *typed = exam_typed(exam, question, part);
    Part sealed = exam_question(exam, question)->parts[part];
    sealed.assessed = TRUE;
    Mark receipt = mark_part(&sealed, typed, NULL, MARK_AS_LEARNER);
    if (receipt.verdict == MARK_RECORDED) {
        g_free(receipt.feedback);
        receipt.feedback = g_strdup("It is marked when the exam ends.");
    }
    return receipt;
}

static void store_end(cJSON *section, gpointer data)
{
    const ExamEdit *edit = data;
    if (holds_exam(section, edit->exam) && !json_member(section, "handed_in"))
        cJSON_AddNumberToObject(section, "handed_in",
                                (double)MIN(edit->now, stored_time(section, "deadline")));
}

gboolean exam_hand_in(Exam *exam, gint64 now, GError **error)
{
    return exam_state(exam, now) == EXAM_HANDED_IN ||
           workspace_edit_section(exam->workspace, section_name, store_end,
                                  &(ExamEdit){ .exam = exam, .now = now }, error);
}
