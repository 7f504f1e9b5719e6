/* The top-level declarations and directives of a CUDA file, found by its brackets alone: nothing
 * is preprocessed or parsed. Namespaces and extern "C" blocks are looked into. */
#pragma once

#include "base/tokens.h"

typedef struct {
    guint first, end; /* in the outline's `code`; for a macro, its body in `tokens` */
    GPtrArray *names; /* the SourceTokens it may declare; empty if unknown */
    guint parameters; /* a function's opening parenthesis, in `code`; or 0 */
    guint body;       /* its opening brace, likewise */
    gboolean is_macro, is_template, is_kernel;
    gboolean is_for_device; /* marked __global__ or __device__ */
    gboolean is_unclear;    /* unfinished, or written by a macro */
} OutlineEntry;

/* The definition of a __global__ function. Those that a macro writes are not found. */
typedef struct {
    char *name;
    const OutlineEntry *definition;
} SourceKernel;

typedef struct {
    const GArray *tokens; /* SourceToken */
    GPtrArray *code;      /* those outside directives and #if 0 */
    GArray *declarations; /* OutlineEntry: the macros, then the rest, each in file order */
    GPtrArray *includes;  /* the names in #include */
    GArray *line_marks;   /* the index in `tokens` of each #line's # */
    GArray *kernels;      /* SourceKernel, in file order */
} Outline;

/* The outline borrows the tokens. */
void outline_init(Outline *outline, const GArray *tokens);
void outline_clear(Outline *outline);

/* A declaration's token, for `first` <= index < `end`. */
const SourceToken *outline_token(const Outline *outline, const OutlineEntry *of, guint index);

/* The last declaration, macros aside, that covers a line; or NULL. */
const OutlineEntry *outline_declaration_on(const Outline *outline, guint line);

/* The line of the first definition of a function of this name, or 0. */
guint outline_definition_line(const Outline *outline, const char *name);

/* The first kernel of this name, or NULL. `name` may be NULL. */
const SourceKernel *outline_kernel(const Outline *outline, const char *name);

/* The index in `tokens` just past the directive that starts at `first`. */
guint outline_directive_end(const Outline *outline, guint first);
