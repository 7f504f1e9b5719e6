/* Draws a variant: its parameters, then each part's answer. */
#include "course/drawing.h"

#include <math.h>
#include <string.h>

enum { MAX_ATTEMPTS = 10000 };

/* Spaces, and the invisible marks that come along when an id is pasted. */
static gboolean is_padding(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

char *course_student_key(const char *student)
{
    g_autofree char *valid = g_utf8_make_valid(student, -1);
    const char *start = valid, *end = valid + strlen(valid);
    while (start < end && is_padding(start))
        start = g_utf8_next_char(start);
    while (start < end && is_padding(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    g_autofree char *folded = g_utf8_casefold(start, end - start);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

Variant course_variant(const Course *course, const char *student)
{
    g_autofree char *key = course_student_key(student ? student : "");
    if (!*key)
        return 0;
    return 1 + seed_below(seed_mix(seed_of_text(course->id), seed_of_text(key)), G_MAXINT32);
}

/* The first requirement that does not hold, or NULL. */
static const CourseExpr *unmet_requirement(Drawing *drawing)
{
    const Exercise *exercise = drawing->exercise;
    memset(drawing->ready, 0, exercise_first_symbol(exercise));
    for (guint i = 0; i < exercise->n_requirements; i++)
        if (!drawing_holds(drawing, exercise->requirements[i], TRUE))
            return exercise->requirements[i];
    return NULL;
}

static void draw_params(Drawing *drawing, Seed seed)
{
    const Exercise *exercise = drawing->exercise;
    const gboolean first = drawing->question.variant == 0;
    const CourseExpr *unmet = NULL;
    do {
        const Seed attempt = seed_mix(seed, drawing->attempts++);
        for (guint i = 0; i < exercise->n_params; i++) {
            const Param *param = &exercise->params[i];
            drawing->values[i] =
                first ? param->first : param_draw(param, attempt, &drawing->memory);
        }
        unmet = unmet_requirement(drawing);
    } while (unmet && !first && !drawing->fault && drawing->attempts < MAX_ATTEMPTS);

    if (unmet)
        drawing_fail(drawing, unmet->where, "%s `%.80s`",
                     first ? "the defaults do not meet" : "no values were found that meet",
                     expr_source(unmet->expr));
    /* A sum, so that the order in the file does not matter. */
    for (guint i = 0; i < exercise->n_params; i++)
        drawing->params_hash += param_hash(&exercise->params[i], drawing->values[i]);
}

static void link_inputs(Drawing *drawing, Part *part)
{
    const PartSpec *spec = part->spec;
    if (part->n_inputs) {
        const Part **inputs = ARENA_NEW(&drawing->memory, const Part *, part->n_inputs);
        for (guint i = 0; i < part->n_inputs; i++)
            inputs[i] = &drawing->question.parts[spec->inputs[i]];
        part->inputs = inputs;
    }
    if (spec->at) {
        double *point = ARENA_NEW(&drawing->memory, double, drawing->exercise->n_symbols);
        for (guint i = 0; i < drawing->exercise->n_symbols; i++)
            point[i] = drawing_number(drawing, spec->at[i]);
        part->point = point;
    }
}

static void draw_number(Drawing *drawing, Part *part)
{
    const CourseExpr *term = part->spec->answer;
    part->answer = part_evaluate(part, term, NULL, NULL);
    if (part->exact && fabs(part->answer - round(part->answer)) > 1e-6)
        drawing_fail(drawing, term->where, "an exact answer must be whole, and this is %g",
                     part->answer);
    if (part->exact)
        part->answer = round(part->answer);
    drawing->values[part->spec->slot] = expr_number(part->answer);
}

/* Gives a hash of how the options are arranged. */
static Seed draw_parts(Drawing *drawing, Seed seed)
{
    const Exercise *exercise = drawing->exercise;
    Question *question = &drawing->question;
    Part *parts = (Part *)question->parts;
    Seed hash = 0;
    for (guint i = 0; i < question->n_parts && !drawing->fault; i++) {
        Part *part = &parts[i];
        *part = exercise->parts[i].blank;
        part->question = question;
        link_inputs(drawing, part);
        if (drawing->fault)
            break;
        if (part->kind == PART_NUMBER)
            draw_number(drawing, part);
        else if (part->kind != PART_FORMULA)
            hash += options_draw(part, seed_mix(seed, part->spec->seed));
    }
    return hash;
}

/* One block holds the drawing and its arrays. */
static Drawing *drawing_new(const Item *item, Variant variant)
{
    const Exercise *exercise = item->exercise;
    Drawing *drawing =
        g_malloc0(sizeof(Drawing) + item->n_parts * (sizeof(Part) + sizeof(OptionOrder)) +
                  exercise->scope.count * sizeof(ExprValue));
    Part *parts = (Part *)(drawing + 1);
    drawing->exercise = exercise;
    drawing->values = (ExprValue *)(parts + item->n_parts);
    drawing->picks = (OptionOrder *)(drawing->values + exercise->scope.count);
    drawing->question = (Question){ .item = item,
                                    .variant = variant,
                                    .parts = parts,
                                    .n_parts = item->n_parts,
                                    .symbols = exercise->symbols,
                                    .n_symbols = exercise->n_symbols,
                                    .drawing = drawing };
    return drawing;
}

Question *question_draw(const Item *item, Variant variant, GError **error)
{
    Drawing *drawing = drawing_new(item, variant);
    g_autoptr(Question) question = &drawing->question;
    const Seed seed = seed_mix(item->exercise->seed, variant);
    draw_params(drawing, seed);
    Seed hash = seed_mix(drawing->params_hash, draw_parts(drawing, seed));
    if (drawing->fault) {
        g_propagate_error(error, g_steal_pointer(&drawing->fault));
        return NULL;
    }
    for (int digit = 15; digit >= 0; digit--, hash >>= 4)
        question->hash[digit] = "0123456789abcdef"[hash & 15];
    return g_steal_pointer(&question);
}

void question_free(Question *question)
{
    if (!question)
        return;
    Drawing *drawing = question->drawing;
    g_clear_error(&drawing->fault);
    g_clear_pointer(&drawing->cache, g_hash_table_unref);
    g_clear_pointer(&drawing->trees, g_ptr_array_unref);
    arena_clear(&drawing->memory);
    g_free(drawing);
}

const Part *question_part(const Question *question, const char *id)
{
    for (guint i = 0; i < question->n_parts; i++)
        if (g_str_equal(question->parts[i].id, id))
            return &question->parts[i];
    return NULL;
}
