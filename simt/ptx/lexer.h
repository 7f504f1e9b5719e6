/* PTX text as tokens, one at a time. After the first failure every token is TOKEN_END, so a
 * caller's loops end by themselves and only the outermost need look at `error`. */
#pragma once

#include "simt/ptx/ptx.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      /* a name or a whole mnemonic */
    TOKEN_DIRECTIVE, /* .reg */
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_DOUBLE,
    TOKEN_STRING, /* with its quotes */
    TOKEN_MARK,   /* any other character */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    uint32_t length, line;
    uint64_t bits; /* of a number */
} Token;

typedef struct {
    const char *start, *rest;
    uint32_t line;
    Token token;   /* the next one, not yet taken */
    GError *error; /* owned */
} Lexer;

void lexer_start(Lexer *lexer, const char *text);

/* Returns the next token and moves past it. */
Token lexer_take(Lexer *lexer);

/* Keeps the first failure, placed at `where`. */
void lexer_fail(Lexer *lexer, const Token *where, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lexer_fail_expecting(Lexer *lexer, const char *what);

bool token_is(const Token *token, const char *text);

static inline bool lexer_at(const Lexer *lexer, char mark)
{
    return lexer->token.kind == TOKEN_MARK && lexer->token.text[0] == mark;
}

/* Each takes the next token if it is the one named. */
bool lexer_accept(Lexer *lexer, char mark);
bool lexer_accept_word(Lexer *lexer, const char *text);

/* Each takes the next token, and fails unless it is the one named. */
void lexer_expect(Lexer *lexer, char mark);
Token lexer_expect_name(Lexer *lexer);
uint64_t lexer_expect_integer(Lexer *lexer);

/* Takes `mark`, or is false while there is more to read before it. */
bool lexer_reached(Lexer *lexer, char mark);

/* Moves past the next semicolon. */
void lexer_skip_statement(Lexer *lexer);
