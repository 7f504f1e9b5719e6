#include "grader/lab/spec/scope.h"

#include "answers/solver.h"
#include "expr/expr.h"
#include "expr/plain.h"

#include <math.h>
#include <string.h>

void scope_add(Scope *scope, const char *name, double value)
{
    g_assert(scope->count < SCOPE_CAPACITY);
    scope->names[scope->count] = name;
    scope->values[scope->count++] = isfinite(value) ? value : NAN;
}

void scope_add_shape(Scope *scope, const Lab *lab, const Shape *shape)
{
    for (guint i = 0; lab->dimensions[i]; i++)
        scope_add(scope, lab->dimensions[i], shape->sizes[i]);
}

static double ratio(double top, uint64_t bottom)
{
    return bottom ? top / (double)bottom : NAN;
}

void scope_add_counters(Scope *scope, const SimtCounters *counters, double flops)
{
    const SimtCounters c = counters ? *counters : (SimtCounters){ 0 };
#define ADD_COUNTER(name) scope_add(scope, #name, counters ? (double)c.name : NAN);
    SIMT_COUNTERS(ADD_COUNTER)
#undef ADD_COUNTER
    const uint64_t read_bytes = c.global_load_bytes + c.other_read_bytes + c.copied_bytes;
    const double known = counters ? 1 : NAN;
    scope_add(scope, "read_bytes", known * read_bytes);
    scope_add(scope, "read_sectors",
              known * (c.global_load_sectors + c.other_read_sectors + c.copied_bytes / 32.0));
    scope_add(scope, "simd_efficiency", ratio(c.thread_instructions, 32 * c.warp_instructions));
    scope_add(scope, "intensity", flops > 0 ? ratio(flops, read_bytes) : NAN);
    scope_add(scope, "sectors_per_request", ratio(c.global_load_sectors, c.global_load_requests));
    scope_add(scope, "store_sectors_per_request",
              ratio(c.global_store_sectors, c.global_store_requests));
    scope_add(scope, "flops", counters ? flops : NAN);
}

void scope_add_resources(Scope *scope, const Resources *resources)
{
    const double known = resources->device ? 1 : NAN;
    scope_add(scope, "registers", known * resources->registers);
    scope_add(scope, "spill_bytes", known * resources->spill_bytes);
    scope_add(scope, "shared_bytes", known * resources->shared_bytes);
    scope_add(scope, "occupancy", known * resources->occupancy);
}

void scope_add_work(Scope *scope, const Lab *lab, const Work *work, const Resources *resources)
{
    scope_add_shape(scope, lab, &work->shape);
    scope_add_counters(scope, work->is_counted ? &work->counters : NULL,
                       lab_evaluate(lab, lab->flops, &work->shape));
    scope_add(scope, "uses_shared_memory",
              work->is_counted ? (double)work->uses_shared_memory : NAN);
    scope_add_resources(scope, resources);
}

bool scope_uses(const Scope *scope, const char *expression, const char *names)
{
    g_autoptr(Expr) expr =
        expr_compile(expression, scope->names, scope->count, solver_functions, NULL);
    for (guint i = 0; expr && i < scope->count; i++)
        if (expr_uses(expr, i) && plain_is_among(scope->names[i], strlen(scope->names[i]), names))
            return true;
    return false;
}

void scope_check(const Scope *scope, const char *expression, const Field *field)
{
    g_autoptr(GError) error = NULL;
    expr_free(expr_compile(expression, scope->names, scope->count, solver_functions, &error));
    field_blame(field, error);
}

double scope_evaluate(const Scope *scope, const char *expression)
{
    g_autoptr(Expr) expr =
        expr_compile(expression, scope->names, scope->count, solver_functions, NULL);
    if (!expr)
        return NAN;
    ExprValue values[SCOPE_CAPACITY];
    for (guint i = 0; i < scope->count; i++) {
        if (isnan(scope->values[i]) && expr_uses(expr, i))
            return NAN;
        values[i] = expr_number(scope->values[i]);
    }
    double result;
    return expr_eval_number(expr, values, &result, NULL) ? result : NAN;
}
