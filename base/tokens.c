#include "base/tokens.h"

#include <string.h>

typedef struct {
    const char *at;
    guint line;
    gboolean line_is_fresh, in_directive;
} Scanner;

static gboolean is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

/* The length of a backslash and the end of its line, or 0. */
static gsize splice_length(const char *p)
{
    if (*p != '\\')
        return 0;
    const gsize blanks = strspn(p + 1, " \t\r");
    return p[1 + blanks] == '\n' ? blanks + 2 : 0;
}

static void move_to(Scanner *scanner, const char *end)
{
    for (; scanner->at < end; scanner->at++)
        scanner->line += *scanner->at == '\n';
}

static const char *past(const char *p, const char *closer)
{
    const char *found = strstr(p, closer);
    return found ? found + strlen(closer) : p + strlen(p);
}

static const char *line_comment_end(const char *p)
{
    while (*p && *p != '\n')
        p += MAX(splice_length(p), 1);
    return p;
}

static void skip_space(Scanner *scanner)
{
    for (;;) {
        const char *p = scanner->at;
        if (*p == '\n') {
            scanner->line_is_fresh = TRUE;
            scanner->in_directive = FALSE;
        }
        if (g_ascii_isspace(*p) || splice_length(p))
            move_to(scanner, p + MAX(splice_length(p), 1));
        else if (p[0] == '/' && p[1] == '/')
            move_to(scanner, line_comment_end(p));
        else if (p[0] == '/' && p[1] == '*')
            move_to(scanner, past(p + 2, "*/"));
        else
            return;
    }
}

/* An unclosed quote ends with its line, as the apostrophe in an #error does. */
static const char *quoted_end(const char *p)
{
    const char quote = *p++;
    while (*p && *p != quote && *p != '\n')
        p += splice_length(p) ? splice_length(p) : p[0] == '\\' && p[1] ? 2 : 1;
    return p + (*p == quote);
}

/* R"delimiter( ... )delimiter", from its first quote. */
static const char *raw_string_end(const char *quote)
{
    enum { MAX_DELIMITER = 16 };
    const char *open = memchr(quote, '(', strnlen(quote, MAX_DELIMITER + 2));
    if (!open)
        return quoted_end(quote);
    g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)(open - quote - 1), quote + 1);
    return past(open, closer);
}

static const char *number_end(const char *p)
{
    for (p++;; p++) {
        const gboolean is_sign = (*p == '+' || *p == '-') && strchr("eEpP", p[-1]);
        const gboolean is_separator = *p == '\'' && g_ascii_isalnum(p[1]);
        if (!is_name_character(*p) && *p != '.' && !is_sign && !is_separator)
            return p;
    }
}

static const char *token_end(const char *p, SourceTokenKind *kind)
{
    *kind = SOURCE_STRING;
    if (*p == '"' || *p == '\'')
        return quoted_end(p);
    if (g_ascii_isdigit(*p) || (*p == '.' && g_ascii_isdigit(p[1]))) {
        *kind = SOURCE_NUMBER;
        return number_end(p);
    }
    const char *end = p;
    while (is_name_character(*end))
        end++;
    if (*end == '"' && end > p && end[-1] == 'R' && (end - p == 1 || strchr("LuU8", end[-2])))
        return raw_string_end(end);
    *kind = end > p ? SOURCE_NAME : SOURCE_SYMBOL;
    return MAX(end, p + 1);
}

GArray *source_tokens_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SourceToken));
}

GArray *source_tokens(const char *text)
{
    GArray *tokens = source_tokens_new();
    const char *previous_end = NULL;
    Scanner scanner = { .at = text, .line = 1, .line_is_fresh = TRUE };
    for (skip_space(&scanner); *scanner.at; skip_space(&scanner)) {
        SourceToken token = { .text = scanner.at, .line = scanner.line };
        token.is_joined = previous_end && previous_end + splice_length(previous_end) == scanner.at;
        token.starts_directive = scanner.line_is_fresh && *scanner.at == '#';
        token.in_directive = scanner.in_directive |= token.starts_directive;
        scanner.line_is_fresh = FALSE;
        move_to(&scanner, token_end(scanner.at, &token.kind));
        token.length = scanner.at - token.text;
        g_array_append_val(tokens, token);
        previous_end = scanner.at;
    }
    return tokens;
}

guint source_token_hash(gconstpointer token)
{
    const SourceToken *spelt = token;
    guint hash = 5381;
    for (guint i = 0; i < spelt->length; i++)
        hash = hash * 33 + (guchar)spelt->text[i];
    return hash;
}

gboolean source_token_equal(gconstpointer a, gconstpointer b)
{
    const SourceToken *left = a, *right = b;
    return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
}

const SourceToken *source_directive_end(const SourceToken *first, const SourceToken *end)
{
    do
        first++;
    while (first < end && first->in_directive && !first->starts_directive);
    return first;
}

gboolean source_token_is(const SourceToken *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && !text[token->length];
}

gboolean source_token_among(const SourceToken *token, const char *words)
{
    for (const char *word = words; *word; word += strspn(word, " ")) {
        const gsize length = strcspn(word, " ");
        if (length == token->length && memcmp(word, token->text, length) == 0)
            return TRUE;
        word += length;
    }
    return FALSE;
}

char *source_token_text(const SourceToken *token)
{
    return g_strndup(token->text, token->length);
}

gboolean source_tokens_match(const SourceToken *first, const SourceToken *end, const char *pattern)
{
    for (const SourceToken *token = first; *pattern; token++) {
        const gsize length = strcspn(pattern, " ");
        const gboolean is_wild = g_str_has_prefix(pattern, "NAME");
        if (token == end)
            return FALSE;
        if (!g_str_has_prefix(pattern, "ANY") &&
            (is_wild ? token->kind != SOURCE_NAME
                     : length != token->length || memcmp(pattern, token->text, length) != 0))
            return FALSE;
        pattern += length + (pattern[length] == ' ');
    }
    return TRUE;
}

const SourceToken *source_tokens_find(const GArray *tokens, const char *pattern)
{
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (source_tokens_match(token, token + (tokens->len - i), pattern))
            return token;
    }
    return NULL;
}

gboolean source_tokens_hold(const GArray *tokens, const char *words)
{
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (token->kind == SOURCE_NAME && source_token_among(token, words))
            return TRUE;
    }
    return FALSE;
}
