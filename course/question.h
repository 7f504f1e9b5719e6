/* An item drawn for one variant: its numbers, its parts and its text.
 *
 * Drawing computes the right answers and nothing else; mistakes and text are worked out when first
 * asked for. Whatever is returned belongs to the Question, which must not outlive its Course.
 * Text is Markdown unless it says otherwise, never NULL, and already safe for a terminal. */
#pragma once

#include "answers/part.h"
#include "base/document/document.h"
#include "course/course.h"

typedef struct Question Question;
typedef struct PartSpec PartSpec;
typedef struct Drawing Drawing;

enum { MAX_PARTS = 48 };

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

/* "number", "formula", "choice", "several", "order", "match" or "written". */
const char *part_kind_name(PartKind kind);

/* NULL when there is none. */
const Part *question_part(const Question *question, const char *id);

/* ---- Values. answers/part.h says what these mean. ---- */

double part_answer(const Part *part, const double *inputs, const double *point);
double part_mistake_value(const Part *part, guint mistake, const double *point);
const char *part_mistake_id(const Part *part, guint mistake);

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
 *
 * - roofline: device, or peak_flops and bandwidth (per second); optionally tile (or bm and bn),
 *   bytes (of an element) and points [{label, intensity}].
 * - occupancy: device, or sm_threads, sm_blocks and optionally sm_regs and sm_smem; threads;
 *   optionally regs, smem and model.
 * - warps: grid and block ("8" or "13x10"); cond (in C), or size ("200x150") for a boundary guard.
 *   The first probe among the parts has the real kernel.
 * - memory: view ("sectors" or "banks"), index (in C, of tid) and bytes.
 * - barrier: times [microseconds]. */
const cJSON *question_picture(const Question *question);

/* What grader/lab/trace/probe.h runs to measure this part's answer, or NULL. */
const cJSON *part_probe(const Part *part);

/* ---- For checking a course ---- */

/* Works out all that drawing put off: text, mistakes, formulas, the picture and the probes. The
 * error names the first expression that has no value. */
gboolean question_audit(const Question *question, GError **error);

/* Equal for two questions with the same parameters, however their options are arranged. */
guint64 question_params_hash(const Question *question);

/* How many sets of parameters were drawn before one met the requirements. */
guint question_attempts(const Question *question);

/* What a mistake gives, even when that is the right answer; NaN when it does not apply. */
double part_mistake_raw(const Part *part, guint mistake, const double *point);

/* Fills `point` with the `index`th of a fixed series of values for the question's symbols. */
void question_sample_point(const Question *question, guint index, double point[MAX_SYMBOLS]);

/* A drawn question as a document. Each function appends to `document`. */

/* The prompt and its code. */
void question_write(Document *document, const Question *question);

/* What a part's answer is chosen from: the numbered lines to match, then the lettered options.
 * Option i has the tag i + 1, and is pointed at if bit i of `chosen` is set. */
void part_write_options(Document *document, const Part *part, guint chosen);

/* The right answer after `label`, and then the working, if there is any, after `working_label`. */
void part_write_solution(Document *document, const Part *part, const char *label,
                         const char *working_label);
