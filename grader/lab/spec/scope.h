/* The names that a goal, a size or a probe may use, and their values. */
#pragma once

#include "grader/lab/report/report.h"
#include "grader/lab/spec/lab.h"

enum { SCOPE_CAPACITY = 64 };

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

/* Fails on `field` unless the expression is well formed and uses only these names. */
void scope_check(const Scope *scope, const char *expression, const Field *field);

/* Whether it mentions a name that `scope` got after its first `count`. */
bool scope_uses_after(const Scope *scope, guint count, const char *expression);

/* NaN if it does not read, uses what was not measured, or divides by zero. */
double scope_evaluate(const Scope *scope, const char *expression);
