#include "grader/study/attempt.h"

#include "base/error.h"

#include <math.h>

/* Hints are noted under the question's hash, so they are forgotten when its numbers change. */
static char *help_subject(const Attempt *attempt, guint part)
{
    const Question *question = attempt->question;
    return g_strjoin("/", question->item->id, question->parts[part].id, question->hash, NULL);
}

static void recall_help(Attempt *attempt, guint part)
{
    g_autofree char *subject = help_subject(attempt, part);
    const cJSON *note = study_note(attempt->study, "help", subject);
    if (!note || attempt->question->item->assessed)
        return;
    const double most = part_hint_count(&attempt->question->parts[part]);
    attempt->parts[part].hints = (guint)CLAMP(json_number(note, "hints", 0), 0, most);
    attempt->parts[part].solution_shown = cJSON_IsTrue(json_member(note, "solution"));
    attempt->parts[part].measured = json_number(note, "measured", NAN);
}

static void note_help(Attempt *attempt, guint part)
{
    g_autofree char *subject = help_subject(attempt, part);
    cJSON *note = cJSON_CreateObject();
    cJSON_AddNumberToObject(note, "hints", attempt->parts[part].hints);
    cJSON_AddBoolToObject(note, "solution", attempt->parts[part].solution_shown);
    if (isfinite(attempt->parts[part].measured))
        cJSON_AddNumberToObject(note, "measured", attempt->parts[part].measured);
    study_set_note(attempt->study, "help", subject, note);
}

static Attempt *attempt_begin(Attempt blank)
{
    Attempt *attempt = g_memdup2(&blank, sizeof blank);
    attempt->parts = g_new0(PartWork, blank.question->n_parts + 1);
    for (guint part = 0; part < blank.question->n_parts; part++)
        attempt->parts[part].measured = NAN;
    attempt_reload(attempt);
    return attempt;
}

Attempt *attempt_new(Study *study, const Question *question, Drill *drill)
{
    return attempt_begin((Attempt){ .study = study, .question = question, .drill = drill });
}

Attempt *attempt_new_in_exam(Study *study, Exam *exam, guint place)
{
    return attempt_begin((Attempt){
        .study = study, .question = exam_question(exam, place), .exam = exam, .place = place });
}

static void forget_answer(PartWork *work)
{
    g_clear_pointer(&work->typed, g_free);
    g_clear_pointer(&work->earlier, g_free);
    mark_clear(&work->mark);
    work->mark = (Mark){ .verdict = MARK_UNANSWERED };
}

void attempt_free(Attempt *attempt)
{
    if (!attempt)
        return;
    for (guint part = 0; part < attempt->question->n_parts; part++) {
        forget_answer(&attempt->parts[part]);
        g_free(attempt->parts[part].times);
    }
    g_free(attempt->parts);
    g_free(attempt);
}

static void reload_exam(Attempt *attempt)
{
    for (guint i = 0; i < attempt->question->n_parts; i++) {
        PartWork *work = &attempt->parts[i];
        forget_answer(work);
        work->typed = g_strdup(exam_typed(attempt->exam, attempt->place, i));
        if (work->typed)
            work->mark = exam_receipt(attempt->exam, attempt->place, i);
    }
}

void attempt_reload(Attempt *attempt)
{
    if (attempt->exam)
        reload_exam(attempt);
    if (attempt->drill || attempt->exam)
        return;
    const Question *question = attempt->question;
    g_autofree const char **typed = g_new0(const char *, question->n_parts + 1);
    for (guint i = 0; i < question->n_parts; i++) {
        PartWork *work = &attempt->parts[i];
        const StoredAnswer stored =
            workspace_answer(study_workspace(attempt->study), question->item->id,
                             question->parts[i].id, question->hash);
        forget_answer(work);
        recall_help(attempt, i);
        *(stored.changed ? &work->earlier : &work->typed) = g_strdup(stored.typed);
        typed[i] = work->typed;
        if (work->typed)
            work->mark = mark_part(&question->parts[i], work->typed, typed, MARK_AS_LEARNER);
    }
}

gboolean attempt_answer(Attempt *attempt, guint part, const char *typed, GError **error)
{
    const Question *question = attempt->question;
    g_auto(Mark) trial = mark_part(&question->parts[part], typed, NULL, MARK_AS_LEARNER);
    if (trial.verdict == MARK_INVALID)
        return input_error(error, "%s", trial.feedback);
    if (attempt->drill) {
        forget_answer(&attempt->parts[part]);
        attempt->parts[part].typed = g_strdup(typed);
        attempt->parts[part].mark = drill_answer(attempt->drill, part, typed);
        return TRUE;
    }
    const gboolean stored =
        attempt->exam
            ? exam_answer(attempt->exam, attempt->place, part, typed, drill_now(), error)
            : workspace_store_answer(study_workspace(attempt->study), question->item->id,
                                     question->parts[part].id, typed, question->hash, error);
    if (stored)
        attempt_reload(attempt);
    return stored;
}

void attempt_show_hint(Attempt *attempt, guint part)
{
    PartWork *work = &attempt->parts[part];
    work->hints = MIN(work->hints + 1, part_hint_count(&attempt->question->parts[part]));
    if (attempt->drill)
        drill_note_hint(attempt->drill, part);
    else
        note_help(attempt, part);
}

void attempt_show_solution(Attempt *attempt, guint part)
{
    attempt->parts[part].solution_shown = TRUE;
    if (attempt->drill)
        drill_note_solution(attempt->drill, part);
    else
        note_help(attempt, part);
}

void attempt_set_measured(Attempt *attempt, guint part, const Probe *probe)
{
    attempt->parts[part].measured = probe->value;
    g_free(attempt->parts[part].times);
    attempt->parts[part].times = g_strdup(probe->times);
    if (!attempt->drill)
        note_help(attempt, part);
}

gboolean attempt_is_sealed(const Attempt *attempt)
{
    return attempt->exam || attempt->question->item->assessed;
}

gboolean attempt_is_settled(const Attempt *attempt, guint part)
{
    const MarkVerdict verdict = attempt->parts[part].mark.verdict;
    return verdict == MARK_CORRECT || verdict == MARK_RECORDED;
}

guint attempt_count_settled(const Attempt *attempt)
{
    guint count = 0;
    for (guint part = 0; part < attempt->question->n_parts; part++)
        count += (guint)attempt_is_settled(attempt, part);
    return count;
}

guint attempt_next_open(const Attempt *attempt, guint from)
{
    while (from < attempt->question->n_parts && attempt_is_settled(attempt, from))
        from++;
    return from;
}
