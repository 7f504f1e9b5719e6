/* Finds what a learner adds after an answer to explain it. */
#pragma once

#include "expr/unit.h"

/* Where a reason starts ("b, because ..."), or the end of `text`. */
const char *remark_reason(const char *text);

/* Ends plain text (plain.h) before a reason, or before a last remark that cannot change its value:
 * "4 (rounded up)", "550 GB (512 GiB)", "4 blocks of 512". `wanted` is the unit of a number, or
 * NULL for a formula, whose brackets all count. */
void remark_cut(char *text, const Unit *wanted);
