/* The top-level declarations and directives of a CUDA file, found by its brackets alone: nothing
 * is preprocessed or parsed. Namespaces and extern "C" blocks are looked into. */
#pragma once

#include "toolchain/lexer.h"

typedef struct {
    guint first, end; /* in the outline's `code`; for a macro, its body in `tokens` */
    GPtrArray *names; /* the SourceTokens it may declare; empty if unknown */
    guint parameters; /* a function's opening parenthesis, in `code`; or 0 */
    gboolean is_macro, is_template, is_kernel, has_body;
    gboolean is_for_device; /* marked __global__ or __device__ */
    gboolean is_unclear;    /* unfinished, or written by a macro */
} OutlineEntry;

typedef struct {
    GArray *tokens;       /* SourceToken */
    GPtrArray *code;      /* those outside directives and #if 0 */
    GArray *declarations; /* Declaration: the macros, then the rest, each in file order */
    GPtrArray *includes;  /* the names in #include */
    GArray *line_marks;   /* the index in `tokens` of each #line's # */
} Outline;

/* The outline points into `text`. */
void outline_init(Outline *outline, const char *text);
void outline_clear(Outline *outline);

/* A declaration's token, for `first` <= index < `end`. */
const SourceToken *outline_token(const Outline *outline, const OutlineEntry *of, guint index);

/* The last declaration, macros aside, that covers a line; or NULL. */
const OutlineEntry *outline_declaration_on(const Outline *outline, guint line);

/* The index in `tokens` just past the directive that starts at `first`. */
guint outline_directive_end(const Outline *outline, guint first);
