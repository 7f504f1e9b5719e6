/* Draws a variant: first its parameters, until they meet the exercise's requirements, and then each
 * part's answer or options. A derived value is worked out when an expression first needs it. */
#include "course/exercise.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

enum { MAX_ATTEMPTS = 10000 };

/* ---- Evaluating expressions ---- */

/* Keeps the first fault of the exercise that drawing meets. */
static G_GNUC_PRINTF(3, 4) void drawing_fail(Drawing *drawing, const char *where,
                                             const char *format, ...)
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

/* Works out the derived values that the expression uses. */
static gboolean prepare(Drawing *drawing, const CourseExpr *expr)
{
    const Exercise *exercise = drawing->exercise;
    for (guint i = 0; i < expr->n_uses; i++) {
        const guint slot = expr->uses[i];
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

gboolean drawing_evaluate(const CourseExpr *expr, gpointer data, ExprValue *value)
{
    Drawing *drawing = data;
    if (!prepare(drawing, expr))
        return FALSE;
    GError *error = NULL;
    if (expr_eval(expr->compiled, drawing->values, &drawing->memory, value, &error))
        return TRUE;
    drawing_fail(drawing, expr->where, "`%.80s` has no value: %s", expr_source(expr->compiled),
                 error->message);
    g_error_free(error);
    return FALSE;
}

/* NaN on failure. */
static double drawing_number(Drawing *drawing, const CourseExpr *expr)
{
    ExprValue value = { 0 };
    if (!drawing_evaluate(expr, drawing, &value))
        return NAN;
    if (value.kind == EXPR_NUMBER)
        return value.number;
    drawing_fail(drawing, expr->where, "`%.80s` is not a number", expr_source(expr->compiled));
    return NAN;
}

/* A NULL condition holds. */
static gboolean drawing_holds(Drawing *drawing, const CourseExpr *condition)
{
    return !condition || fabs(drawing_number(drawing, condition)) > 0;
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

static double evaluate_with(Drawing *drawing, const Part *part, const CourseExpr *expr,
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
    const double value = drawing_number(drawing, expr);
    g_clear_error(&drawing->fault);
    drawing->fault = fault;
    for (guint i = 0; i < part->n_inputs; i++)
        drawing->values[part->inputs[i]->spec->slot] = saved[i];
    return value;
}

/* One of a part's expressions, with `inputs` and `point` as part_answer takes them. */
static double part_evaluate(const Part *part, const CourseExpr *expr, const double *inputs,
                            const double *point)
{
    Drawing *drawing = part->question->drawing;
    if (part->kind != PART_FORMULA)
        point = part->point;
    else if (!point)
        return NAN;
    if (point && !move_to_point(drawing, part, point))
        return NAN;
    return inputs ? evaluate_with(drawing, part, expr, inputs) : drawing_number(drawing, expr);
}

double part_answer(const Part *part, const double *inputs, const double *point)
{
    if (part->kind == PART_NUMBER && !inputs)
        return part->answer;
    return part->spec->answer ? part_evaluate(part, part->spec->answer, inputs, point) : NAN;
}

static gboolean part_option_follows(const Part *part, guint option, const double *inputs)
{
    const guint place = part->question->drawing->shown[part->index].options[option];
    const CourseExpr *correct = part->spec->options[place].correct;
    return correct && fabs(part_evaluate(part, correct, inputs, NULL)) > 0;
}

double part_mistake_raw(const Part *part, guint mistake, const double *point)
{
    const MistakeSpec *spec = &part->spec->mistakes[mistake];
    if (!drawing_holds(part->question->drawing, spec->when))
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

/* ---- Options ---- */

/* An option or a target that may be shown. Sorting by rank shuffles. */
typedef struct {
    guint place;
    gboolean correct;
    Seed rank;
} OptionCandidate;

typedef struct {
    OptionCandidate items[MAX_POOL];
    guint count;
} Pool;

/* An insertion sort: pools are small, and ties must fall the same way everywhere. */
static void sort_by_rank(Pool *pool)
{
    for (guint i = 1; i < pool->count; i++) {
        const OptionCandidate moved = pool->items[i];
        guint at = i;
        for (; at > 0 && pool->items[at - 1].rank > moved.rank; at--)
            pool->items[at] = pool->items[at - 1];
        pool->items[at] = moved;
    }
}

static void arrange(Pool *pool, gboolean shuffle, Seed seed)
{
    for (OptionCandidate *item = pool->items; item < pool->items + pool->count; item++)
        item->rank = shuffle ? seed_mix(item->rank, seed) : item->place;
    sort_by_rank(pool);
}

static void gather_options(const Part *part, Seed seed, Pool *pool)
{
    pool->count = 0;
    for (guint i = 0; i < part->spec->n_options; i++) {
        const OptionSpec *option = &part->spec->options[i];
        if (!drawing_holds(part->question->drawing, option->when))
            continue;
        const gboolean correct =
            option->correct && fabs(part_evaluate(part, option->correct, NULL, NULL)) > 0;
        pool->items[pool->count++] = (OptionCandidate){ i, correct, seed_mix(seed, option->seed) };
    }
}

/* Keeps `show` of the pool, with at most `most_right` correct and `most_wrong` others. */
static void thin(Pool *pool, guint show, guint most_right, guint most_wrong)
{
    sort_by_rank(pool);
    guint room[] = { most_wrong, most_right };
    guint kept = 0;
    for (guint i = 0; i < pool->count && kept < show; i++) {
        if (!room[pool->items[i].correct])
            continue;
        room[pool->items[i].correct]--;
        pool->items[kept++] = pool->items[i];
    }
    pool->count = kept;
}

static guint shown_at(const Pool *options, guint place)
{
    guint at = 0;
    while (at < options->count && options->items[at].place != place)
        at++;
    return at;
}

/* The options are never shown already in order. */
static void draw_order(Part *part, Pool *options, guint *sequence)
{
    Pool right = *options;
    arrange(&right, FALSE, 0);
    guint same = 0;
    while (same < options->count && options->items[same].place == right.items[same].place)
        same++;
    for (guint i = 0; same == options->count && i < options->count; i++)
        options->items[i] = right.items[(i + 1) % right.count];
    for (guint i = 0; i < right.count; i++)
        sequence[part->n_sequence++] = shown_at(options, right.items[i].place);
}

static void draw_targets(Part *part, const Pool *options, Seed seed, guint *sequence)
{
    const PartSpec *spec = part->spec;
    Pool targets = { .count = spec->n_targets };
    for (guint i = 0; i < targets.count; i++)
        targets.items[i] = (OptionCandidate){ i, FALSE, seed_mix(seed, i) };
    if (spec->show)
        thin(&targets, spec->show, 0, spec->show);
    arrange(&targets, spec->shuffle, seed);
    for (guint i = 0; i < targets.count; i++) {
        const guint place = targets.items[i].place;
        part->question->drawing->shown[part->index].targets[i] = place;
        sequence[part->n_sequence++] = shown_at(options, spec->targets[place].option);
    }
}

static void check_answerable(const Part *part)
{
    gboolean answerable = part->kind >= PART_ORDER;
    for (guint i = 0; i < part->n_options; i++)
        answerable |= part->options[i].correct;
    if (answerable && part->n_options >= 2)
        return;
    g_autofree char *where = g_strdup_printf("parts[%s].options", part->id);
    drawing_fail(part->question->drawing, where, "%s",
                 answerable ? "fewer than two are shown" : "none is correct");
}

/* Chooses and orders the part's options and targets. Gives a hash of that arrangement. */
static Seed options_draw(Part *part, Seed seed)
{
    const PartSpec *spec = part->spec;
    Drawing *drawing = part->question->drawing;
    OptionOrder *shown = &drawing->shown[part->index];
    Pool pool;
    gather_options(part, seed, &pool);
    if (spec->show && part->kind != PART_MATCH)
        thin(&pool, spec->show, part->kind == PART_CHOICE ? 1 : spec->show - 1,
             part->kind == PART_ORDER ? spec->show : spec->show - 1);
    arrange(&pool, spec->shuffle, seed);

    guint *sequence = NULL;
    if (part->kind >= PART_ORDER)
        part->sequence = sequence = ARENA_NEW(&drawing->memory, guint, MAX_OPTIONS);
    if (part->kind == PART_ORDER)
        draw_order(part, &pool, sequence);
    if (part->kind == PART_MATCH)
        draw_targets(part, &pool, seed, sequence);

    Seed hash = spec->seed;
    Option *options = ARENA_NEW(&drawing->memory, Option, pool.count);
    for (guint i = 0; i < pool.count; i++) {
        const OptionSpec *option = &spec->options[pool.items[i].place];
        options[i] = (Option){ option->key, pool.items[i].correct };
        shown->options[i] = pool.items[i].place;
        hash = seed_mix(hash, option->seed);
    }
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
        hash = seed_mix(hash, shown->targets[i]);
    part->options = options;
    part->n_options = pool.count;
    check_answerable(part);
    return hash;
}

/* ---- Parameters and parts ---- */

/* The first requirement that does not hold, or NULL. */
static const CourseExpr *unmet_requirement(Drawing *drawing)
{
    const Exercise *exercise = drawing->exercise;
    memset(drawing->ready, 0, exercise_first_symbol(exercise));
    for (guint i = 0; i < exercise->n_requirements; i++)
        if (!drawing_holds(drawing, exercise->requirements[i]))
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
                     expr_source(unmet->compiled));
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
    const CourseExpr *expr = part->spec->answer;
    part->answer = part_evaluate(part, expr, NULL, NULL);
    if (part->exact && fabs(part->answer - round(part->answer)) > 1e-6)
        drawing_fail(drawing, expr->where, "an exact answer must be whole, and this is %g",
                     part->answer);
    if (part->exact)
        part->answer = round(part->answer);
    drawing->values[part->spec->slot] = expr_number(part->answer);
}

static const PartOps part_ops = {
    .answer = part_answer,
    .answer_text = part_answer_text,
    .option_follows = part_option_follows,
    .option_text = part_option_text,
    .option_why = part_option_why,
    .mistake_value = part_mistake_value,
    .mistake_id = part_mistake_id,
    .mistake_feedback = part_mistake_feedback,
};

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
        part->ops = &part_ops;
        link_inputs(drawing, part);
        if (drawing->fault)
            break;
        if (part->kind == PART_NUMBER)
            draw_number(drawing, part);
        else if (part_has_options(part))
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
    drawing->shown = (OptionOrder *)(drawing->values + exercise->scope.count);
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

/* ---- For checking a course ---- */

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
