/* report.html: one page with no scripts, that loads nothing. */
#pragma once

#include "grader/class/output/results.h"

/* The caller owns the result. */
char *html_report(const Results *results);
