/* Judges the options picked for a choice, an ordering or a matching. */
#pragma once

#include "answers/marking/picks.h"

/* 1 for a right answer; less, down to 0, for a wrong one. */
double options_credit(const Part *part, const Picks *picks);

/* Why the picks are right or wrong. `mistake` gets the key of a wrong option that explains it, or
 * NULL. The caller owns the result. */
char *options_feedback(const Part *part, const Picks *picks, const char **mistake);
