/* A launcher for a file that has only kernels. The kernel's text suggests which argument is which
 * and how it is launched, and each guess is then tried on the interpreter. */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/check.h"

#define DRAFT_WORKS \
    "Paste this draft at the end of the file. It has been tried, and gives right results."

/* A `solve` to paste. `*advice` says whether it worked, or what it still needs. `build` is the
 * file's under -G. The caller frees both. */
char *draft_launcher(const Lab *lab, const Build *build, const CheckOptions *options,
                     char **advice);
