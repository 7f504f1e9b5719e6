/* Whether a file has the `solve` that its lab calls. */
#pragma once

#include "grader/lab/spec/lab.h"
#include "simt/simt.h"

/* The launcher, or NULL with a compile_error among `findings`. May add a warning. */
const SimtFunction *launcher_find(const Lab *lab, const SimtProgram *program, const char *source,
                                  GPtrArray *findings);
