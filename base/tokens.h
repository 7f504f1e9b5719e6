/* The one tokeniser of CUDA source. It works before preprocessing, reads any text, and drops the
 * comments. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SOURCE_NAME, /* keywords too */
    SOURCE_NUMBER,
    SOURCE_STRING, /* or a character constant */
    SOURCE_SYMBOL, /* one character */
} SourceTokenKind;

typedef struct {
    SourceTokenKind kind;
    const char *text; /* into the source, so not NUL-terminated */
    guint length, line;
    bool in_directive, starts_directive; /* the latter for its # */
    bool is_joined;                      /* no space or comment comes before it */
    /* The preprocessor sets these. */
    bool is_apart; /* it must not merge with the token before, since a macro starts or ends there */
    bool is_final; /* it names a macro, but is not to be expanded */
} SourceToken;

/* An array of SourceToken that lasts as long as `text`. */
GArray *source_tokens(const char *text);

/* An empty one. */
GArray *source_tokens_new(void);

/* For a GHashTable whose keys are tokens, which are equal if they are spelt alike. */
guint source_token_hash(gconstpointer token);
gboolean source_token_equal(gconstpointer a, gconstpointer b);

/* Just past the directive whose # is `first`, or `end`. */
const SourceToken *source_directive_end(const SourceToken *first, const SourceToken *end);

gboolean source_token_is(const SourceToken *token, const char *text);

/* Whether it is one of `words`, which spaces separate. */
gboolean source_token_among(const SourceToken *token, const char *words);

/* A copy, which the caller owns. */
char *source_token_text(const SourceToken *token);

/* Whether the tokens from `first`, and before `end`, start with a pattern such as "( NAME ) {".
 * NAME stands for any name, and ANY for any token. */
gboolean source_tokens_match(const SourceToken *first, const SourceToken *end, const char *pattern);

/* The first place in `tokens` where such a pattern starts, or NULL. */
const SourceToken *source_tokens_find(const GArray *tokens, const char *pattern);

/* Whether any of `tokens` is one of the names in `words`, which spaces separate. */
gboolean source_tokens_hold(const GArray *tokens, const char *words);
