/* One part of a question, with one student's numbers: all that marking needs to know about it.
 * The course makes parts (course/question.h), and supplies their PartOps. */
#pragma once

#include <glib.h>

enum { MAX_SYMBOLS = 8, MAX_OPTIONS = 12, MAX_INPUTS = 16 };

typedef enum {
    PART_NUMBER,
    PART_FORMULA,
    PART_CHOICE,  /* one option; any that is `correct` is right (limits can tie) */
    PART_SEVERAL, /* exactly the options that are `correct`, at least one */
    PART_ORDER,   /* every option, in the order of `sequence` */
    PART_MATCH,   /* an option for each target, as in `sequence`; options may repeat or go unused */
    PART_WRITTEN, /* free text or a file, which a person marks */
} PartKind;

/* An option's letter is 'a' plus its place in Part.options, which differs between variants. */
typedef struct {
    const char *key; /* its key word: lower case, digits and hyphens, never one letter */
    gboolean correct;
} Option;

/* A letter in formulas. A "point" is one value for each symbol, in order. */
typedef struct {
    const char *name;
    double low, high; /* where formulas are compared; both positive */
} Symbol;

/* A line of a written part's rubric. */
typedef struct {
    const char *id, *text;
    double share; /* of the part's points; a deduction is negative */
} Criterion;

typedef struct Part Part;

/* What a part works out only when it is asked. NaN means that there is no value. Text lasts as long
 * as the part. */
typedef struct {
    /* The answer of a number (`point` is NULL), or of a formula at `point`. With NULL `inputs` it
     * is the true answer. Otherwise inputs[i] stands in for part->inputs[i]: the learner's own
     * number, or their formula's value at `point` (at part->point when this part is no formula). */
    double (*answer)(const Part *part, const double *inputs, const double *point);
    const char *(*answer_text)(const Part *part); /* as one would type it */

    /* Whether an option would be correct, were the inputs these. */
    gboolean (*option_follows)(const Part *part, guint option, const double *inputs);
    const char *(*option_text)(const Part *part, guint option);
    const char *(*option_why)(const Part *part, guint option); /* it is right or wrong; or "" */

    /* What a named mistake gives; NaN when in this variant it does not apply or would be right. */
    double (*mistake_value)(const Part *part, guint mistake, const double *point);
    const char *(*mistake_id)(const Part *part, guint mistake); /* "rounded-down" */
    const char *(*mistake_feedback)(const Part *part, guint mistake);
} PartOps;

struct Part {
    const char *id;
    guint index; /* among the parts of its question */
    PartKind kind;
    double points;
    gboolean assessed; /* its verdict stays hidden until grading */
    const PartOps *ops;

    /* Numbers and formulas. Every value here and below is in `unit`: 17.08 for "%". */
    const char *unit; /* "GB", "%", "FLOP/B", "us", a counted noun such as "warps", or "" */
    double answer;    /* a number's; a formula's comes from ops->answer */
    gboolean exact;   /* a count: no tolerance */
    gboolean whole;   /* always a whole number (counts, bytes, FLOPs), so 2,048 is no decimal */
    double tolerance; /* relative, inclusive; 0 when exact */
    guint n_mistakes; /* that the author has named */
    const Symbol *symbols;
    guint n_symbols;

    /* The kinds with options. */
    const Option *options; /* as shown */
    guint n_options;
    const guint *sequence; /* the right option for each place or target */
    guint n_sequence;

    /* Written parts. */
    guint n_criteria;
    const Criterion *rubric;
    const char *file; /* the name of the file to hand in; NULL when the answer is typed */

    /* Follow-through: the earlier number and formula parts that the answer is worked from. */
    const Part *const *inputs;
    guint n_inputs;
    const double *point; /* where a part that is no formula evaluates its formula inputs, or NULL */

    /* For the course that drew the part. Marking never looks at these. */
    const struct Question *question;
    const struct PartSpec *spec;
    gboolean has_probe;
};

static inline gboolean part_has_options(const Part *part)
{
    return part->kind != PART_NUMBER && part->kind != PART_FORMULA && part->kind != PART_WRITTEN;
}
