/* An item's file, compiled and ready to draw from. Private to course/. */
#pragma once

#include "base/field.h"
#include "course/question.h"
#include "course/template.h"
#include "expr/expr.h"

#include <glib.h>

/* The generator behind variants: FNV-1a for text, and SplitMix64's finaliser to stir.
 *
 * Each value is drawn from a seed made of its own name, not from a shared stream, so adding a
 * parameter or an exercise moves no other. Students' stored answers depend on every bit of this:
 * it must never change. */
typedef guint64 Seed;

static inline Seed seed_mix(Seed seed, guint64 value)
{
    guint64 z = (seed ^ value) + G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) * (value | 1);
    z = (z ^ (z >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline Seed seed_of_text(const char *text)
{
    guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (guchar)*text) * G_GUINT64_CONSTANT(0x100000001b3);
    return hash;
}

/* From 0 to `count` - 1. */
static inline guint32 seed_below(Seed seed, guint32 count)
{
    return ((seed >> 32) * count) >> 32;
}

/* The parameters of an exercise: what each may be, and drawing one. */
typedef struct {
    Seed seed;       /* of its name */
    ExprValue first; /* its value in variant 0 */
    guint32 n_values;
    const ExprValue *values; /* or NULL for `from`, `from + step`, ... */
    double from, step;
    gboolean of_devices;
    guint length; /* 0 for one value; otherwise a list of this many */
} Param;

/* `devices` is what `"of": "devices"` stands for. */
Param param_read(const Field *field, const char *const *devices);

/* A list is put in `arena`. */
ExprValue param_draw(const Param *param, Seed seed, Arena *arena);

/* A hash of the parameter's name and of `value`. A device's figures count as its value, so
 * that an answer goes stale when a release corrects them. */
Seed param_hash(const Param *param, ExprValue value);

enum { MAX_POOL = 32, MAX_HINTS = 8, MAX_MISTAKES = 16, MAX_CRITERIA = 9 };

typedef struct {
    const Template *const *texts;
    guint count;
} Hints;

typedef struct {
    const char *id;
    const CourseExpr *value;
    const CourseExpr *when; /* or NULL */
    const Template *feedback;
} MistakeSpec;

typedef struct {
    const char *key;
    Seed seed;
    const CourseExpr *correct, *when; /* NULL: never correct; always shown */
    const Template *text, *why;
} OptionSpec;

typedef struct {
    const Template *text;
    guint option; /* in PartSpec.options */
} TargetSpec;

struct PartSpec {
    Part blank; /* the members that are the same in every variant */
    Seed seed;
    guint slot;
    guint inputs[MAX_INPUTS]; /* indexes of parts */

    const CourseExpr *answer;
    const CourseExpr *const *at; /* one for each symbol, or NULL */
    const Template *written;
    const MistakeSpec *mistakes;

    const OptionSpec *options;
    const TargetSpec *targets;
    guint n_options, n_targets;
    guint show; /* how many options, or a match's targets, to draw; 0 for all */
    gboolean shuffle;

    const Template *prompt, *solution;
    Hints hints;
    const JsonTemplate *probe;
};

struct Exercise {
    JsonReader reader;
    Item item;
    Seed seed;

    SlotNames scope;
    const Param *params;           /* slots from 0 */
    const CourseExpr *const *lets; /* the next slots */
    const Symbol *symbols;         /* the next; then one for each part */
    guint n_params, n_lets, n_symbols;
    const CourseExpr *const *requirements;
    guint n_requirements;

    PartSpec *parts; /* item.n_parts of them */
    const Template *prompt, *code, *solution;
    Hints hints;
    const JsonTemplate *picture;
};

static inline guint exercise_first_symbol(const Exercise *exercise)
{
    return exercise->n_params + exercise->n_lets;
}

static inline guint exercise_first_part(const Exercise *exercise)
{
    return exercise_first_symbol(exercise) + exercise->n_symbols;
}

/* What course.json says about one item. */
typedef struct {
    const char *id;
    const CourseUnit *unit;
    gboolean assessed, has_speed_table;
    gint64 release;
    const cJSON *credit;  /* for its lab, or NULL */
    gboolean must_be_lab; /* the credit is its own, not its unit's */
    const cJSON *by_hand; /* more parts, or NULL */
    double points;        /* NAN keeps the file's own */
    double tolerance;
    const char *const *devices;
} ItemSettings;

/* An item's place in course->item_ids, or course->n_items when there is none. */
guint course_item_index(const Course *course, const char *id);

/* Fails at `field`, which names an item that no unit lists. */
void course_refuse_name(const Course *course, const Field *field, const char *id);

/* Reads one of the course's JSON files and checks its "format". */
Field course_file_open(JsonReader *reader, const char *path);

Exercise *exercise_load(Course *course, const ItemSettings *settings, GError **error);
void exercise_free(Exercise *exercise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exercise, exercise_free)

#define WRITTEN_PART_KEYS "id kind prompt points hints solution rubric file"

/* Reads the parts, adding their names to the scope. `text_scope` gets the names that text may
 * use: all but symbols and parts that are no numbers. */
void parts_read(Exercise *exercise, const Field *parts, double tolerance, SlotNames *text_scope);

/* Members of `object` that both an exercise and its parts have. */
const Template *member_template(const Field *object, const char *key, const SlotNames *scope,
                                TemplateStyle style, gboolean required);
Hints hints_read(const Field *object, const SlotNames *scope);

/* Where a drawn part's options and targets came from: places in its PartSpec. */
typedef struct {
    guint8 options[MAX_OPTIONS], targets[MAX_OPTIONS];
} OptionOrder;

/* The values behind a drawn question. */
struct Drawing {
    Question question;
    const Exercise *exercise;
    Arena memory;
    ExprValue *values;       /* by slot */
    guint8 ready[MAX_SLOTS]; /* whether a derived value has been worked out */
    OptionOrder *shown;      /* by part */

    Seed params_hash;
    guint attempts;    /* sets of parameters drawn, until one met the requirements */
    GError *fault;     /* the first expression that had no value */
    GHashTable *cache; /* rendered text and JSON, by what they were made from */
};

/* Evaluates an expression, and the derived values that it needs, in the Drawing `data`. A failure
 * is kept in `fault`. */
gboolean drawing_evaluate(const CourseExpr *expr, gpointer data, ExprValue *value);
