/* Builds whole programs, whose host code runs natively and whose kernels run on the interpreter.
 *
 * The compiler is NVIDIA's nvcc, started from a toolkit whose libraries are ours (stand_in.h). We
 * change its command line so that the program carries readable PTX with line numbers, for an
 * architecture that the interpreter knows, along with a recipe for building it again (recipe.h). */
#pragma once

#include <glib.h>

/* Runs nvcc on a user's arguments, and returns its exit status; or -1, with an INTERNAL_ERROR, if
 * it cannot be run. It may set `messages`, for the caller to print on stderr and to free. */
int nvcc_run(char *const *arguments, char **messages, GError **error);

typedef struct {
    char *program; /* its path; NULL if it does not build */
    char *log;     /* what the compiler printed; "" if it did not have to run */
} ProgramBuild;

/* Builds a program into the user's cache, unless it is there already and none of its files has
 * changed. FALSE, with an error, for unfitting arguments or if nvcc cannot be run. */
gboolean nvcc_build(char *const *arguments, ProgramBuild *build, GError **error);
void program_build_clear(ProgramBuild *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramBuild, program_build_clear)
