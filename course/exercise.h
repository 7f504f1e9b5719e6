/* An item's file, compiled and ready to draw from. Private to course/. */
#pragma once

#include "course/param.h"
#include "course/question.h"
#include "course/template.h"

enum { MAX_POOL = 32, MAX_HINTS = 8, MAX_MISTAKES = 16 };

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
    const char *lesson_path;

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
    gboolean assessed;
    double points; /* NAN keeps the file's own */
    double tolerance;
    const char *const *devices;
} ItemSettings;

/* Reads one of the course's JSON files and checks its "format". */
Field course_file_open(JsonReader *reader, const char *path);

Exercise *exercise_load(Course *course, const ItemSettings *settings, GError **error);
void exercise_free(Exercise *exercise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exercise, exercise_free)

/* Reads the parts, adding their names to the scope. `text_scope` gets the names that text may
 * use: all but symbols and parts that are no numbers. */
void parts_read(Exercise *exercise, const Field *parts, double tolerance, SlotNames *text_scope);

/* Members of `object` that both an exercise and its parts have. */
const Template *member_template(const Field *object, const char *key, const SlotNames *scope,
                                TemplateStyle style, gboolean required);
Hints hints_read(const Field *object, const SlotNames *scope);
