/* A user's command line for nvcc, read and rewritten. */
#pragma once

#include "toolchain/programs/recipe.h"

typedef struct {
    GPtrArray *kept;   /* the words that go to nvcc as they are */
    GPtrArray *device; /* the options that bear on device code, each in one spelling */
    GPtrArray *inputs; /* the files */
    char *output;      /* of -o, which is among `kept` only if that was asked for; or NULL */
    char *asked_arch;  /* "90" or "90a" if the command names such a chip or a later one; or NULL */
    gboolean is_debug; /* -G */
    gboolean makes_no_program;   /* -c, -ptx, -E and their kind */
    gboolean wants_machine_code; /* for a real card, or only asks a question: leave it alone */
    gboolean needs_assembler;    /* for separate compilation, or for what ptxas prints */
} NvccCommand;

void nvcc_command_read(NvccCommand *command, char *const *arguments, gboolean keeps_output);
void nvcc_command_clear(NvccCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NvccCommand, nvcc_command_clear)

/* The words to run, nvcc first, for PTX of compute capability `arch`. The caller owns them. */
char **nvcc_command_words(const NvccCommand *command, const char *toolkit, const char *arch);

/* The recipe of one of its files. The caller owns it. */
BuildRecipe *nvcc_command_recipe(const NvccCommand *command, const char *toolkit, const char *arch,
                                 const char *file);
