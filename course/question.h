/* An item drawn for one variant: its numbers, its parts and its text.
 *
 * Drawing computes the right answers and nothing else; mistakes and text are worked out when first
 * asked for. Whatever is returned belongs to the Question, which must not outlive its Course.
 * Text is Markdown unless it says otherwise, never NULL, and already safe for a terminal. */
#pragma once

#include "course/course.h"

typedef struct Question Question;
typedef struct Part Part;
typedef struct PartSpec PartSpec;
typedef struct Drawing Drawing;

enum { MAX_PARTS = 48, MAX_SYMBOLS = 8, MAX_OPTIONS = 12, MAX_INPUTS = 16 };

typedef enum {
    PART_NUMBER,
    PART_FORMULA,
    PART_CHOICE,  /* one option; any that is `correct` is right (limits can tie) */
    PART_SEVERAL, /* exactly the options that are `correct`, at least one */
    PART_ORDER,   /* every option, in the order of `sequence` */
    PART_MATCH,   /* an option for each target, as in `sequence`; options may repeat or go unused */
} PartKind;

/* An option's letter is 'a' plus its place in Part.options, which differs between variants. */
typedef struct {
    const char *key; /* its key word: lower case, digits and hyphens, never one letter */
    gboolean correct;
} Option;

/* A letter in formulas. A "point" is one value for each of the question's symbols, in order. */
typedef struct {
    const char *name;
    double low, high; /* where formulas are compared; both positive */
} Symbol;

struct Part {
    const Question *question;
    const char *id;
    guint index; /* in Question.parts */
    PartKind kind;
    double points;

    /* Numbers and formulas. Every value here and below is in `unit`: 17.08 for "%". */
    const char *unit; /* "GB", "%", "FLOP/B", "us", a counted noun such as "warps", or "" */
    double answer;    /* a number's; a formula's comes from part_answer */
    gboolean exact;   /* a count: no tolerance */
    gboolean whole;   /* always a whole number (counts, bytes, FLOPs), so 2,048 is no decimal */
    double tolerance; /* relative, inclusive; 0 when exact */
    guint n_mistakes;

    /* The other kinds. */
    const Option *options; /* as shown */
    guint n_options;
    const guint *sequence; /* the right option for each place or target */
    guint n_sequence;

    /* Follow-through: the earlier number and formula parts that the answer is worked from. */
    const Part *const *inputs;
    guint n_inputs;
    const double *point; /* where a part that is no formula evaluates its formula inputs, or NULL */

    gboolean has_probe;
    const PartSpec *spec; /* private */
};

struct Question {
    const Item *item;
    Variant variant;
    char hash[17]; /* of the parameters and the order of options; a change makes answers stale */
    const Part *parts;
    guint n_parts;
    const Symbol *symbols;
    guint n_symbols;
    Drawing *drawing; /* private */
};

/* Fails only when the exercise is faulty: its constraints cannot be met, or an answer has no
 * value. The caller owns the result. */
Question *question_draw(const Item *item, Variant variant, GError **error);
void question_free(Question *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Question, question_free)

/* "number", "formula", "choice", "several", "order" or "match". */
const char *part_kind_name(PartKind kind);

/* NULL when there is none. */
const Part *question_part(const Question *question, const char *id);

/* ---- Values, for marking. NaN means that there is no value. ---- */

/* The answer of a number part (`point` is NULL) or of a formula at `point`. With NULL `inputs` it
 * is the true answer. Otherwise inputs[i] stands in for part->inputs[i]: the learner's own number,
 * or their formula's value at `point` (at part->point when this part is no formula). */
double part_answer(const Part *part, const double *inputs, const double *point);

/* Whether an option would be correct, were the inputs these. */
gboolean part_option_follows(const Part *part, guint option, const double *inputs);

/* What a named mistake gives; NaN when in this variant it does not apply or would be right. */
double part_mistake_value(const Part *part, guint mistake, const double *point);
const char *part_mistake_id(const Part *part, guint mistake); /* "rounded-down" */

/* ---- Text. None of it is hidden for an assessed item: the front end does that. ---- */

const char *question_prompt(const Question *question);
const char *question_code(const Question *question); /* CUDA without fences, or "" */

/* Hints run from a nudge to nearly the answer. The question's own are for a lab's kernel and for
 * an overview; a part with none of its own gives the question's. */
guint question_hint_count(const Question *question);
const char *question_hint(const Question *question, guint hint);
guint part_hint_count(const Part *part);
const char *part_hint(const Part *part, guint hint);

const char *part_prompt(const Part *part);
const char *part_solution(const Part *part);             /* the working, with these numbers */
const char *question_solution(const Question *question); /* what to take away, or "" */

/* Plain text: how to answer ("a whole number of warps", "a formula in N and T", "one letter"). */
const char *part_instruction(const Part *part);

/* Plain text: the right answer as one would type it ("549.8 GB", "2*N^3", "b, a, c"). */
const char *part_answer_text(const Part *part);

const char *part_mistake_feedback(const Part *part, guint mistake);
const char *part_option_text(const Part *part, guint option);
const char *part_option_why(const Part *part, guint option);  /* why it is right or wrong, or "" */
const char *part_target_text(const Part *part, guint target); /* shown numbered from 1 */

/* The picture that explains the question, with this variant's numbers, or NULL. By "kind":
 *   roofline   device, or peak_flops and bandwidth (per second); optional tile (or bm, bn), bytes
 * (of an element), points [{label, intensity}] occupancy  device, or sm_threads, sm_blocks and
 * optional sm_regs, sm_smem; threads; optional regs, smem, model warps      grid, block ("8" or
 * "13x10"); cond (C), or size ("200x150") for a boundary guard; the first probe among the parts has
 * the real kernel memory     view ("sectors" or "banks"), index (C, in tid), bytes barrier    times
 * [microseconds] */
const cJSON *question_picture(const Question *question);

/* What grader/lab/trace/probe.h runs to measure this part's answer, or NULL. */
const cJSON *part_probe(const Part *part);

static inline gboolean part_has_options(const Part *part)
{
    return part->kind != PART_NUMBER && part->kind != PART_FORMULA;
}
