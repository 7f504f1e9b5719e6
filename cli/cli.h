/* The command line. main.c finds the command in commands.h, and each cmd_*.c reads its options,
 * calls the layers below, and prints the result as a document or as JSON. Only this folder prints
 * or chooses an exit status. This header has what every command shares. */
#pragma once

#include "base/document/document.h"
#include "base/json.h"

#include <stdio.h>

typedef enum { EXIT_DONE, EXIT_WRONG, EXIT_USAGE, EXIT_INTERNAL } ExitStatus;

typedef struct {
    const char *arguments;       /* for the usage line: "EXERCISE PART VALUE" */
    const char *summary;         /* above the options in --help */
    const char *details;         /* below them: examples; may be NULL */
    const GOptionEntry *options; /* may be NULL; take text as G_OPTION_ARG_FILENAME */
    guint min_arguments, max_arguments;
} CliUsage;

typedef struct {
    gboolean json;    /* --json */
    char *course_dir; /* --course, or NULL */
    char **arguments; /* what is left after the options, NULL-terminated */
    guint n_arguments;
} CliArgs;

/* Reads a command line. --help prints and exits. An argument such as -3 is not an option. */
gboolean cli_parse(const CliUsage *usage, int argc, char **argv, CliArgs *args, GError **error);
void cli_args_clear(CliArgs *args);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliArgs, cli_args_clear)

/* Prints the error on stderr and gives the exit status for its domain. */
ExitStatus cli_fail(const GError *error);

/* printf to stdout, with control characters made harmless. */
void cli_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void cli_print_json(const cJSON *json);

/* cli_print in an ink, when stdout is a terminal and NO_COLOR is not set. */
void cli_print_styled(Ink ink, const char *format, ...) G_GNUC_PRINTF(2, 3);

enum { CLI_WIDTH = 80 };

/* Prints a document in CLI_WIDTH columns, with its inks likewise. */
void cli_print_document(const Document *document);
void cli_write_document(FILE *stream, const Document *document, int columns);

enum { CLI_LINE_BYTES = 2048 };

/* Reads a line after a prompt, and trims it. One too long for the buffer is too long for any
 * answer, and is cut. FALSE at the end of the input. */
gboolean cli_read_line(char line[CLI_LINE_BYTES]);

/* Whether the line is "q" or "quit". */
gboolean cli_line_quits(const char *line);

/* Whether standard input and output are both a terminal, as a screen needs. */
gboolean cli_has_terminal(void);
