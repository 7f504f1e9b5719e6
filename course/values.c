/* Evaluates the expressions of a drawn question. */
#include "course/drawing.h"

#include "base/error.h"
#include "course/audit.h"

#include <math.h>

void drawing_fail(Drawing *drawing, const char *where, const char *format, ...)
{
    if (drawing->fault)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    input_error(&drawing->fault, "%s: %s: in variant %u, %s", drawing->exercise->item.path, where,
                drawing->question.variant, message);
}

static gboolean prepare(Drawing *drawing, const CourseExpr *term)
{
    const Exercise *exercise = drawing->exercise;
    for (guint i = 0; i < term->n_uses; i++) {
        const guint slot = term->uses[i];
        if (slot < exercise->n_params || slot >= exercise_first_symbol(exercise) ||
            drawing->ready[slot])
            continue;
        const CourseExpr *let = exercise->lets[slot - exercise->n_params];
        if (!drawing_evaluate(let, drawing, &drawing->values[slot]))
            return FALSE;
        drawing->ready[slot] = TRUE;
    }
    return TRUE;
}

gboolean drawing_evaluate(const CourseExpr *term, gpointer data, ExprValue *value)
{
    Drawing *drawing = data;
    if (!prepare(drawing, term))
        return FALSE;
    GError *error = NULL;
    if (expr_eval(term->expr, drawing->values, &drawing->memory, value, &error))
        return TRUE;
    drawing_fail(drawing, term->where, "`%.80s` has no value: %s", expr_source(term->expr),
                 error->message);
    g_error_free(error);
    return FALSE;
}

double drawing_number(Drawing *drawing, const CourseExpr *term)
{
    ExprValue value = { 0 };
    if (!drawing_evaluate(term, drawing, &value))
        return NAN;
    if (value.kind == EXPR_NUMBER)
        return value.number;
    drawing_fail(drawing, term->where, "`%.80s` is not a number", expr_source(term->expr));
    return NAN;
}

gboolean drawing_holds(Drawing *drawing, const CourseExpr *condition, gboolean absent)
{
    return condition ? fabs(drawing_number(drawing, condition)) > 0 : absent;
}

/* Gives the symbols, and the formulas before `part`, their values at `point`. */
static gboolean move_to_point(Drawing *drawing, const Part *part, const double *point)
{
    const Exercise *exercise = drawing->exercise;
    for (guint i = 0; i < exercise->n_symbols; i++)
        drawing->values[exercise_first_symbol(exercise) + i] = expr_number(point[i]);
    for (const PartSpec *spec = exercise->parts; spec < part->spec; spec++) {
        if (spec->blank.kind != PART_FORMULA)
            continue;
        const double value = drawing_number(drawing, spec->answer);
        if (isnan(value))
            return FALSE;
        drawing->values[spec->slot] = expr_number(value);
    }
    return TRUE;
}

static double evaluate_with(Drawing *drawing, const Part *part, const CourseExpr *term,
                            const double *inputs)
{
    for (guint i = 0; i < part->n_inputs; i++)
        if (!isfinite(inputs[i]))
            return NAN;
    ExprValue saved[MAX_INPUTS];
    for (guint i = 0; i < part->n_inputs; i++) {
        ExprValue *slot = &drawing->values[part->inputs[i]->spec->slot];
        saved[i] = *slot;
        *slot = expr_number(inputs[i]);
    }
    /* A learner's own number may well divide by zero; that is no fault of the exercise. */
    GError *fault = g_steal_pointer(&drawing->fault);
    const double value = drawing_number(drawing, term);
    g_clear_error(&drawing->fault);
    drawing->fault = fault;
    for (guint i = 0; i < part->n_inputs; i++)
        drawing->values[part->inputs[i]->spec->slot] = saved[i];
    return value;
}

double part_evaluate(const Part *part, const CourseExpr *term, const double *inputs,
                     const double *point)
{
    Drawing *drawing = part->question->drawing;
    if (part->kind != PART_FORMULA)
        point = part->point;
    else if (!point)
        return NAN;
    if (point && !move_to_point(drawing, part, point))
        return NAN;
    return inputs ? evaluate_with(drawing, part, term, inputs) : drawing_number(drawing, term);
}

double part_answer(const Part *part, const double *inputs, const double *point)
{
    if (part->kind == PART_NUMBER && !inputs)
        return part->answer;
    return part->spec->answer ? part_evaluate(part, part->spec->answer, inputs, point) : NAN;
}

gboolean part_option_follows(const Part *part, guint option, const double *inputs)
{
    const guint place = part->question->drawing->picks[part->index].options[option];
    const CourseExpr *correct = part->spec->options[place].correct;
    return correct && fabs(part_evaluate(part, correct, inputs, NULL)) > 0;
}

double part_mistake_raw(const Part *part, guint mistake, const double *point)
{
    const MistakeSpec *spec = &part->spec->mistakes[mistake];
    if (!drawing_holds(part->question->drawing, spec->when, TRUE))
        return NAN;
    return part_evaluate(part, spec->value, NULL, point);
}

double part_mistake_value(const Part *part, guint mistake, const double *point)
{
    const double value = part_mistake_raw(part, mistake, point);
    if (part->kind == PART_FORMULA)
        return value;
    const double room = (part->tolerance + 1e-9) * fabs(part->answer);
    return fabs(value - part->answer) <= room ? NAN : value;
}

const char *part_mistake_id(const Part *part, guint mistake)
{
    return part->spec->mistakes[mistake].id;
}
