#include "tui/widgets/highlight.h"

static const char *const keywords[] = {
    "asm",       "auto",     "bool",    "break",     "case",     "char",   "class",   "const",
    "constexpr", "continue", "default", "dim3",      "do",       "double", "else",    "enum",
    "extern",    "false",    "float",   "float2",    "float4",   "for",    "half",    "if",
    "inline",    "int",      "long",    "namespace", "nullptr",  "return", "short",   "size_t",
    "sizeof",    "static",   "struct",  "switch",    "template", "true",   "typedef", "typename",
    "unsigned",  "using",    "void",    "volatile",  "while",    NULL,
};

static const char *const builtins[] = {
    "threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", NULL,
};

static gboolean in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static Ink word_ink(const char *start, gsize length)
{
    g_autofree char *word = g_strndup(start, length);
    if (g_strv_contains(builtins, word) || g_str_has_prefix(word, "__") ||
        g_str_has_prefix(word, "cuda") || g_str_has_prefix(word, "atomic"))
        return INK_ACCENT;
    return g_strv_contains(keywords, word) ? INK_KEYWORD : INK_PLAIN;
}

static const char *past_quoted(const char *start)
{
    const char *p = start + 1;
    while (*p && *p != *start && *p != '\n')
        p += *p == '\\' && p[1] ? 2 : 1;
    return p + (*p == *start);
}

/* The end of the token at `start`, and its ink. */
static const char *scan(const char *start, Ink *ink)
{
    const char *p = start + 1;
    *ink = INK_FAINT;
    if (start[0] == '/' && start[1] == '/')
        return start + strcspn(start, "\n");
    if (start[0] == '/' && start[1] == '*') {
        const char *close = strstr(start + 2, "*/");
        return close ? close + 2 : start + strlen(start);
    }
    if (*start == '"' || *start == '\'') {
        *ink = INK_CODE;
        return past_quoted(start);
    }
    if (g_ascii_isdigit(*start)) {
        while (in_word(*p) || *p == '.' || *p == '\'')
            p++;
        *ink = INK_NUMBER;
    } else if (in_word(*start) || *start == '#') {
        while (in_word(*p))
            p++;
        *ink = *start == '#' ? INK_KEYWORD : word_ink(start, (gsize)(p - start));
    } else {
        while (*p && !in_word(*p) && !strchr("/\"'#", *p))
            p++;
        *ink = INK_PLAIN;
    }
    return p;
}

Doc *highlight_cuda(const char *source)
{
    Doc *doc = doc_new(G_MAXINT);
    Rich *line = NULL;
    for (const char *at = source; *at;) {
        Ink ink = INK_PLAIN;
        for (const char *end = scan(at, &ink); at < end;) {
            const char *newline = memchr(at, '\n', (gsize)(end - at));
            const char *stop = newline ? newline : end;
            const gboolean before_crlf = stop > at && stop[-1] == '\r';
            g_autofree char *piece = g_strndup(at, (gsize)(stop - at - before_crlf));
            line = line ? line : doc_line(doc);
            rich_add(line, ink, piece);
            line = newline ? NULL : line;
            at = stop + (newline != NULL);
        }
    }
    return doc;
}
