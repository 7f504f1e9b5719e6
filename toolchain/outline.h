/* The declarations of a preprocessed file, found by its brackets alone: nothing is parsed.
 * Namespaces, extern "C" blocks and classes are looked into. */
#pragma once

#include "base/tokens.h"

/* Where code runs or a variable lives. These are bits. */
typedef enum { SIDE_NONE, SIDE_HOST, SIDE_DEVICE, SIDE_BOTH } Side;

typedef struct {
    guint first, end;            /* in the outline's `code`, as are the next three */
    guint parameters;            /* a function's opening parenthesis, or 0 */
    guint body;                  /* its opening brace, or 0 */
    guint owner;                 /* of a member: where its class starts */
    GPtrArray *names;            /* the SourceTokens that it may declare; empty if unknown */
    const SourceToken *function; /* the one before `parameters`, or NULL */
    Side marks;                  /* from __host__, and from __device__ and its kin */
    gboolean is_template, is_kernel, is_class, is_unfinished;
} OutlineEntry;

typedef struct {
    const GArray *tokens; /* SourceToken */
    GPtrArray *code;      /* those outside directives */
    GArray *declarations; /* OutlineEntry, in file order */
    GArray *members;      /* the same for what the classes among them declare */
    GPtrArray *kernels;   /* the declarations that define a __global__ function */
} Outline;

/* The outline borrows the tokens. */
void outline_init(Outline *outline, const GArray *tokens);
void outline_clear(Outline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)

/* A token of `code`; past its end, one that matches nothing. */
const SourceToken *outline_token(const Outline *outline, guint index);

/* Where in `tokens` a token of `code` is. */
guint outline_position(const Outline *outline, guint index);

/* Just past the bracket that closes the one at `open`; more than the code's length if none does. */
guint outline_skip_brackets(const Outline *outline, guint open);

/* Whether one of `words` is among the code from `first` to before `end`. */
gboolean outline_holds(const Outline *outline, guint first, guint end, const char *words);

/* Whether the function's name follows a "::", as a member's does outside its class. */
gboolean outline_is_qualified(const OutlineEntry *entry);

/* The last declaration that covers a line, or NULL. */
const OutlineEntry *outline_declaration_on(const Outline *outline, guint line);

/* The first definition of a function of this name, or NULL. `name` may be NULL. */
const OutlineEntry *outline_definition(const Outline *outline, const char *name);
