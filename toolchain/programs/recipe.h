/* How a file of a whole program was compiled. It travels inside the file's PTX, so that the running
 * program can have the same file compiled with -G, or assembled for its register count. */
#pragma once

#include <glib.h>

/* The end of the name of the variable that holds it; see include/wt_program.cuh. */
#define RECIPE_VARIABLE "__wt_recipe"

typedef struct {
    char *toolkit;  /* the folder that stand_in.h made */
    char *folder;   /* where the compiler ran */
    char **options; /* those that bear on device code */
    char *file;     /* an absolute path */
} BuildRecipe;

/* The value for __WT_RECIPE, which needs no quoting and leaves the file out. The caller owns it. */
char *build_recipe_encode(const BuildRecipe *recipe);

/* The recipe in some PTX, or NULL if it has none. */
BuildRecipe *build_recipe_read(const char *ptx);
void build_recipe_free(BuildRecipe *recipe);

/* Tells a running program its own path, if its -G builds are beside it. */
#define RECIPE_PROGRAM_VARIABLE "WARPTUTOR_BUILT"

/* The command that writes a file's -G PTX to `output`. It runs in the recipe's folder. */
char **build_recipe_debug_command(const BuildRecipe *recipe, const char *output);

/* Where that PTX is kept beside a program, which saves compiling it while the program runs. */
char *build_recipe_debug_path(const char *program, const char *file);

/* For each PTX text in a list, the PTX of its file under -G. NULL if one cannot be built, or has
 * changed since `built`, a time_t. Answers are cached. */
char **build_recipe_debug_texts(const char *const *texts, gint64 built);

/* What `ptxas -v` prints for the PTX, assembled for sm_`arch`. Answers are cached. NULL, with
 * that text as the error, if it refuses the code. */
char *build_recipe_assemble(const BuildRecipe *recipe, const char *ptx, guint arch, GError **error);
