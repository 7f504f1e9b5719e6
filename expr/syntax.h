/* The parser behind expr.h and cexpr.h. It leaves names for them to resolve. */
#pragma once

#include "expr/expr.h"

typedef enum {
    GRAMMAR_AUTHOR = 1,
    GRAMMAR_C = 2,
    GRAMMAR_BOTH = 3,
    GRAMMAR_KERNEL =
        4 | GRAMMAR_C, /* also subscripts, and real numbers, whose `name` is not NULL */
} Grammar;

/*    id        spelling precedence grammars; longer spellings come before their prefixes */
#define BINARY_OPERATORS(X)            \
    X(OR, "||", 1, GRAMMAR_BOTH)       \
    X(AND, "&&", 2, GRAMMAR_BOTH)      \
    X(BIT_OR, "|", 3, GRAMMAR_C)       \
    X(BIT_XOR, "^", 4, GRAMMAR_C)      \
    X(BIT_AND, "&", 5, GRAMMAR_C)      \
    X(EQUAL, "==", 6, GRAMMAR_BOTH)    \
    X(UNEQUAL, "!=", 6, GRAMMAR_BOTH)  \
    X(SHIFT_LEFT, "<<", 8, GRAMMAR_C)  \
    X(SHIFT_RIGHT, ">>", 8, GRAMMAR_C) \
    X(AT_MOST, "<=", 7, GRAMMAR_BOTH)  \
    X(AT_LEAST, ">=", 7, GRAMMAR_BOTH) \
    X(LESS, "<", 7, GRAMMAR_BOTH)      \
    X(GREATER, ">", 7, GRAMMAR_BOTH)   \
    X(ADD, "+", 9, GRAMMAR_BOTH)       \
    X(SUBTRACT, "-", 9, GRAMMAR_BOTH)  \
    X(MULTIPLY, "*", 10, GRAMMAR_BOTH) \
    X(DIVIDE, "/", 10, GRAMMAR_BOTH)   \
    X(REMAINDER, "%", 10, GRAMMAR_BOTH)

#define AS_NODE_KIND(id, ...) NODE_##id,
typedef enum {
    BINARY_OPERATORS(AS_NODE_KIND) NODE_POWER,
    NODE_NEGATE,
    NODE_NOT,
    NODE_COMPLEMENT,
    NODE_CAST,
    NODE_CHOOSE,
    NODE_CONSTANT,
    NODE_NAME,
    NODE_CALL,
    NODE_LIST,
    NODE_INDEX,
    NODE_FIELD,
} ExprNodeKind;
#undef AS_NODE_KIND

/* In order of C's conversions: two operands take the later of their types. */
typedef enum { C_INT, C_UNSIGNED, C_LONG, C_UNSIGNED_LONG } CType;

typedef struct ExprNode {
    ExprNodeKind kind;
    guint height;
    struct ExprNode *first, *next; /* its operands, and its parent's next operand */
    const char *name;              /* of a name, a call or a field */
    guint slot;                    /* what the name resolved to */
    const Function *function;
    ExprValue value; /* an author's constant */
    gint64 integer;  /* a C constant */
    CType type;
} ExprNode;

enum { SYNTAX_MAX_LENGTH = 4000, SYNTAX_MAX_NESTING = 50, SYNTAX_MAX_HEIGHT = 200 };

/* The tree lives in `arena`. Errors name the column. */
ExprNode *syntax_parse(const char *text, Grammar grammar, Arena *arena, GError **error);

guint syntax_operand_count(const ExprNode *node);
