/* Macros, and their expansion by the rules of C++ with GCC's `, ## __VA_ARGS__`. */
#pragma once

#include "base/tokens.h"

typedef struct Macros Macros;

/* What expansion needs of the preprocessor around it. */
typedef struct {
    /* Gives the next token of the files, having obeyed any directives before it. */
    gboolean (*read)(SourceToken *token, gpointer data);
    /* Gives the text of a macro such as __LINE__, which the caller frees; NULL for other names. */
    char *(*built_in)(const SourceToken *name, gpointer data);
    void (*fail)(guint line, const char *message, gpointer data);
    gpointer data;
} MacroHooks;

/* The text of new tokens goes into `strings`. */
Macros *macros_new(const MacroHooks *hooks, GStringChunk *strings);
void macros_free(Macros *macros);

/* From the tokens that follow `#define`, whose text must outlive the macros. */
void macros_define(Macros *macros, const SourceToken *name, const SourceToken *end);
void macros_undefine(Macros *macros, const SourceToken *name);
gboolean macros_has(const Macros *macros, const SourceToken *name);

/* Appends the expansion of `tokens`, or of all that hooks->read gives if that is NULL. Every token
 * that comes of a macro is on the line of the macro's name. */
void macros_expand(Macros *macros, const GArray *tokens, GArray *out);

/* Counts tokens against the limit on the work. FALSE once that is passed, when expansion stops. */
gboolean macros_spend(Macros *macros, gsize tokens);
