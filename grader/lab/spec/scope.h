/* The names that a goal, a size or a probe may use, and their values. */
#pragma once

#include "grader/lab/report/report.h"
#include "grader/lab/spec/lab.h"

enum { SCOPE_CAPACITY = 128 };

/* Start it as { 0 }. Names are borrowed. A value of NaN was not measured. */
typedef struct {
    const char *names[SCOPE_CAPACITY];
    double values[SCOPE_CAPACITY];
    guint count;
} Scope;

void scope_add(Scope *scope, const char *name, double value);
void scope_add_shape(Scope *scope, const Lab *lab, const Shape *shape);

/* Every counter, and the ratios made from them. NULL `counters` were not measured. */
void scope_add_counters(Scope *scope, const SimtCounters *counters, double flops);
void scope_add_resources(Scope *scope, const Resources *resources);

/* What a file did on one shape, as goals see it. */
typedef struct {
    Shape shape;
    bool is_counted, is_right; /* the run came to its end; and its outputs are right */
    SimtCounters counters;
    SimtCounters idle;       /* of the launches whose results nothing used */
    bool uses_shared_memory; /* the outputs depend on what passes through it */
} Work;

/* All that a goal may name. */
void scope_add_work(Scope *scope, const Lab *lab, const Work *work, const Resources *resources);

/* Fails on `field` unless the expression is well formed and uses only these names. */
void scope_check(const Scope *scope, const char *expression, const Field *field);

/* Whether it mentions any of `names`, a list separated by spaces. */
bool scope_uses(const Scope *scope, const char *expression, const char *names);

/* NaN if it does not read, uses what was not measured, or divides by zero. */
double scope_evaluate(const Scope *scope, const char *expression);
