/* Finds the reasons why an entrant's work cannot be marked as theirs. */
#pragma once

#include "grader/class/entrant.h"

/* Sets each entrant's `claim`, and adds reviews for files that could not be read and for ids that
 * are absent, doubled, not the uploader's or not on the roster (which may be NULL). */
void identity_check(GPtrArray *entrants, const Roster *roster);
