/* Runs the generators and checkers that a lab's author has written in the reference's file.
 *
 * Each is a device function about one element. So a kernel that calls it for a range of elements is
 * added to the file, which is compiled when it is first needed and run on the interpreter. Since a
 * generator can be asked for any range, it also serves arrays that are too large to hold.
 *
 * Threads may share a LabCode; they take turns. */
#pragma once

#include "grader/lab/problem/problem.h"

/* Borrows a lab that has its parameters and its reference's source. Compiles nothing yet. */
LabCode *lab_code_new(const Lab *lab);
void lab_code_free(LabCode *code);

/* Starts to compile, so that other work can go on meanwhile. `code` may be NULL. */
void lab_code_start(LabCode *code);

/* Waits for that. An error in the author's file is an input error. `code` may be NULL. */
gboolean lab_code_wait(LabCode *code, GError **error);

/* The functions below are for a lab whose code has been waited for. */

/* Fills in the contents of an input that has a generator. */
gboolean lab_code_generate(const Problem *problem, const ProblemArgument *input, GError **error);

/* The same contents as a recipe for lab_code_fill, which computes pieces as they are read. Where
 * the generator fails, they are zeros. */
GBytes *lab_code_recipe(const Problem *problem, const ProblemArgument *input);
SimtFill lab_code_fill;

/* Asks an output's checker about its first `count` elements, counted in the parameter's own type.
 * `got` has the bytes of each output, by parameter, and `expected` the reference's for this one.
 * Returns whether each is right, or NULL if the checker failed. `remark` gets what it printed about
 * the first wrong element, or why it failed, or NULL. The caller frees both. */
bool *lab_code_check(const Problem *problem, const ProblemArgument *output, const void *const *got,
                     const void *expected, uint64_t count, char **remark);
