/* The parameters of an exercise: what each may be, and drawing one. */
#pragma once

#include "base/field.h"
#include "course/seed.h"
#include "expr/expr.h"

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
