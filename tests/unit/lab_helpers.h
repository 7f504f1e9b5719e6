/* Labs and reports for the suites that check kernels. Each fails the test rather than return NULL.
 */
#pragma once

#include "grader/lab/check.h"

/* From JSON written with ' for ", with the source root as the course's folder. */
cJSON *json_from_quotes(const char *text);
Lab *lab_from_quotes(const char *text);

/* One of the built-in course's, by its id. */
Lab *lab_from_course(const char *id);

/* With no limit in seconds, so that a slow build of the tests gives the same verdicts. */
Report *checked(const Lab *lab, const char *source, CheckOptions options);

/* Fails with the report's text. */
void assert_verdict(const Report *report, Verdict verdict);
