/* The values that a trace is asked for: a variable at each visit to a line, and whole arrays. */
#pragma once

#include "grader/lab/debug/values.h"
#include "grader/lab/report/report.h"

typedef struct TraceValues TraceValues;

/* `shows` are "NAME:LINE", where the name may be any expression (debug/expression.h), and `dumps`
 * name arrays. Each list is NULL-terminated, or NULL. The logbook must keep its results. */
TraceValues *trace_values_take(Logbook *logbook, const char *const *shows, const char *const *dumps,
                               GError **error);
void trace_values_free(TraceValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceValues, trace_values_free)

void trace_values_write(Document *document, const TraceValues *values, const ReportView *view);

/* Adds `values` if any were asked for, and `dumps` likewise. */
void trace_values_add_json(cJSON *json, const TraceValues *values);
