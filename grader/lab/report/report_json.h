/* The pieces of a report's JSON that a trace's has too. The caller owns each result. */
#pragma once

#include "grader/lab/report/report.h"

cJSON *findings_to_json(const GPtrArray *findings);
GPtrArray *findings_from_json(const cJSON *list);

/* With simd_efficiency and intensity, each null where it has no value. */
cJSON *counters_to_json(const SimtCounters *counters, double flops);

/* Adds printable text, or null for NULL. */
void json_add_text(cJSON *object, const char *key, const char *text);

/* Adds a number, or null if it is not finite. */
void json_add_number(cJSON *object, const char *key, double value);

/* Adds a grid or a block, as a list of its three sides. */
void json_add_dim3(cJSON *object, const char *key, Dim3 sides);

/* Appends an empty object, which `list` owns, and returns it. */
cJSON *json_append_object(cJSON *list);
