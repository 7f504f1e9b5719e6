/* The functions that an author's expression can call. */
#pragma once

#include "expr/expr.h"

enum { EXPR_MAX_ITEMS = 4096, EXPR_MAX_TEXT = 16384, ANY_COUNT = G_MAXUINT8 };

typedef struct {
    const ExprValue *arguments;
    guint count;
    Arena *arena;
    ExprValue *result;
    GError **error;
} ExprCall;

/* A table of functions ends in a row without a name. */
struct Function {
    const char *name;
    const char *parameters; /* for messages: "a, b" */
    /* A letter for each argument: n a number, w a whole number from 0 to 2^53, t text, l a list,
     * ? anything. The last letter serves for any further arguments. */
    const char *types;
    guint8 least, most;
    /* One of these is set. `run` gets arguments of the right types. */
    gboolean (*run)(const ExprCall *call);
    double (*unary)(double);
    double (*binary)(double, double);
};

/* Arithmetic, lists and text: every expression can call these. */
extern const Function basic_functions[];

/* Sets the call's result and returns TRUE. */
gboolean call_return(const ExprCall *call, ExprValue value);

/* Returns text that it copies into the arena; refuses more than EXPR_MAX_TEXT bytes. */
gboolean call_return_text(const ExprCall *call, const char *text);

/* Returns a list of `count` items, for the caller to fill in. */
ExprValue *call_return_list(const ExprCall *call, guint count);
