#include "simt/ptx/lexer.h"

#include <string.h>

GQuark ptx_error_quark(void)
{
    return g_quark_from_static_string("ptx-error");
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static const char *skip_block_comment(Lexer *lexer, const char *p)
{
    for (p += 2; *p && !(p[0] == '*' && p[1] == '/'); p++)
        lexer->line += *p == '\n';
    return *p ? p + 2 : p;
}

static const char *skip_space(Lexer *lexer, const char *p)
{
    for (;;) {
        if (g_ascii_isspace(*p))
            lexer->line += *p++ == '\n';
        else if (p[0] == '/' && p[1] == '/')
            p = strchrnul(p, '\n');
        else if (p[0] == '/' && p[1] == '*')
            p = skip_block_comment(lexer, p);
        else
            return p;
    }
}

/* A word runs on through dots; a directive stops at the next. Both may hold `::`. */
static const char *scan_word(const char *p, bool through_dots)
{
    for (p++;; p++) {
        if (p[0] == ':' && p[1] == ':')
            p++;
        else if (!is_name_character(*p) && !(through_dots && *p == '.'))
            return p;
    }
}

static const char *scan_digits(const char *p, unsigned base, uint64_t *value)
{
    for (*value = 0; g_ascii_isxdigit(*p); p++) {
        const unsigned digit = *p <= '9' ? *p - '0' : (*p | 0x20) - 'a' + 10;
        if (digit >= base)
            break;
        *value = *value * base + digit;
    }
    return p;
}

static const char *scan_decimal_fraction(const char *p, Token *token)
{
    char *end = NULL;
    const double value = g_ascii_strtod(p, &end);
    memcpy(&token->bits, &value, sizeof value);
    token->kind = TOKEN_DOUBLE;
    return end;
}

static const char *scan_number(const char *p, Token *token)
{
    const char prefix = p[0] == '0' ? p[1] | 0x20 : 0;
    token->kind = prefix == 'f' ? TOKEN_FLOAT : prefix == 'd' ? TOKEN_DOUBLE : TOKEN_INTEGER;
    const char *end = NULL;
    if (prefix == 'x' || prefix == 'b' || token->kind != TOKEN_INTEGER) {
        end = scan_digits(p + 2, prefix == 'b' ? 2 : 16, &token->bits);
    } else {
        end = scan_digits(p, p[0] == '0' ? 8 : 10, &token->bits);
        if (*end == '.' || (*end | 0x20) == 'e')
            return scan_decimal_fraction(p, token);
    }
    return end + (*end == 'U');
}

static const char *scan_string(const char *p)
{
    for (p++; *p && *p != '"' && *p != '\n'; p++)
        p += p[0] == '\\' && p[1];
    return p + (*p == '"');
}

static void scan(Lexer *lexer)
{
    const char *p = skip_space(lexer, lexer->rest), *end = p + 1;
    Token *token = &lexer->token;
    *token = (Token){ .kind = TOKEN_MARK, .text = p, .line = lexer->line };
    if (!*p || lexer->error) {
        token->kind = TOKEN_END;
        end = p;
    } else if (g_ascii_isdigit(*p)) {
        end = scan_number(p, token);
    } else if (*p == '.' && is_name_character(p[1])) {
        token->kind = TOKEN_DIRECTIVE;
        end = scan_word(p, false);
    } else if (is_name_character(*p) || *p == '%') {
        token->kind = TOKEN_WORD;
        end = scan_word(p, true);
    } else if (*p == '"') {
        token->kind = TOKEN_STRING;
        end = scan_string(p);
    }
    token->length = end - p;
    lexer->rest = end;
}

void lexer_start(Lexer *lexer, const char *text)
{
    *lexer = (Lexer){ .start = text, .rest = text, .line = 1 };
    scan(lexer);
}

Token lexer_take(Lexer *lexer)
{
    const Token taken = lexer->token;
    scan(lexer);
    return taken;
}

void lexer_fail(Lexer *lexer, const Token *where, const char *format, ...)
{
    if (lexer->error)
        return;
    va_list args;
    va_start(args, format);
    lexer->error = g_error_new_valist(PTX_ERROR, 0, format, args);
    va_end(args);
    const char *newline = memrchr(lexer->start, '\n', where->text - lexer->start);
    const ptrdiff_t column = newline ? where->text - newline : where->text - lexer->start + 1;
    g_prefix_error(&lexer->error, "PTX line %u, column %td: ", where->line, column);
    scan(lexer);
}

void lexer_fail_expecting(Lexer *lexer, const char *what)
{
    const Token found = lexer->token;
    if (found.kind == TOKEN_END)
        lexer_fail(lexer, &found, "expected %s, but the text ends", what);
    else
        lexer_fail(lexer, &found, "expected %s, not %.*s", what, (int)MIN(found.length, 60),
                   found.text);
}

bool token_is(const Token *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && !text[token->length];
}

bool lexer_accept(Lexer *lexer, char mark)
{
    const bool found = lexer_at(lexer, mark);
    if (found)
        scan(lexer);
    return found;
}

bool lexer_accept_word(Lexer *lexer, const char *text)
{
    const bool found = token_is(&lexer->token, text);
    if (found)
        scan(lexer);
    return found;
}

void lexer_expect(Lexer *lexer, char mark)
{
    if (!lexer_accept(lexer, mark))
        lexer_fail_expecting(lexer, (const char[]){ '\'', mark, '\'', 0 });
}

Token lexer_expect_name(Lexer *lexer)
{
    if (lexer->token.kind != TOKEN_WORD)
        lexer_fail_expecting(lexer, "a name");
    return lexer_take(lexer);
}

uint64_t lexer_expect_integer(Lexer *lexer)
{
    if (lexer->token.kind != TOKEN_INTEGER)
        lexer_fail_expecting(lexer, "an integer");
    return lexer_take(lexer).bits;
}

bool lexer_reached(Lexer *lexer, char mark)
{
    if (lexer->token.kind != TOKEN_END)
        return lexer_accept(lexer, mark);
    lexer_expect(lexer, mark);
    return true;
}

void lexer_skip_statement(Lexer *lexer)
{
    while (!lexer_reached(lexer, ';'))
        lexer_take(lexer);
}
