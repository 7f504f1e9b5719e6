#include "course/audit.h"

#include "course/drawing.h"

void question_sample_point(const Question *question, guint index, double point[MAX_SYMBOLS])
{
    enum { STEPS = 1 << 20 };
    for (guint i = 0; i < question->n_symbols; i++) {
        const Symbol *symbol = &question->symbols[i];
        const guint32 step = seed_below(seed_mix(seed_of_text(symbol->name), index), STEPS);
        point[i] = symbol->low + (symbol->high - symbol->low) * step / STEPS;
    }
}

static void audit_part(const Part *part, const double *point)
{
    part_prompt(part);
    part_solution(part);
    part_answer_text(part);
    part_probe(part);
    part_answer(part, NULL, point);
    for (guint i = 0; i < part_hint_count(part); i++)
        part_hint(part, i);
    for (guint i = 0; i < part->n_mistakes; i++) {
        part_mistake_raw(part, i, point);
        part_mistake_feedback(part, i);
    }
    for (guint i = 0; i < part->n_options; i++) {
        part_option_text(part, i);
        part_option_why(part, i);
    }
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
        part_target_text(part, i);
}

gboolean question_audit(const Question *question, GError **error)
{
    double point[MAX_SYMBOLS] = { 0 };
    question_sample_point(question, 0, point);
    question_prompt(question);
    question_code(question);
    question_solution(question);
    question_picture(question);
    for (guint i = 0; i < question_hint_count(question); i++)
        question_hint(question, i);
    for (guint i = 0; i < question->n_parts; i++)
        audit_part(&question->parts[i], point);
    const GError *fault = question->drawing->fault;
    if (fault)
        g_propagate_error(error, g_error_copy(fault));
    return !fault;
}

guint64 question_params_hash(const Question *question)
{
    return question->drawing->params_hash;
}

guint question_attempts(const Question *question)
{
    return question->drawing->attempts;
}
