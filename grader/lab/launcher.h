/* Whether a file has the `solve` that its lab calls. The parameters' names and types come from the
 * compiler's debugging information, so a build without -G is judged by their sizes alone. */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/spec/lab.h"

/* The launcher in a build that has a program, or NULL with a compile_error among `findings`. May
 * add a warning. */
const SimtFunction *launcher_find(const Lab *lab, const Build *build, GPtrArray *findings);

/* The type of a parameter, or of what it points at. False if that is unknown, or is no
 * ElementType, as a struct is not. */
bool parameter_type(const PtxSourceName *parameter, ElementType *type);
