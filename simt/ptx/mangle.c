#include "simt/ptx/parser.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *text;
    gsize length;
} NamePiece;

/* source-name: length identifier. Returns what follows it. */
static const char *read_name(const char *p, NamePiece *name)
{
    char *start = NULL;
    const gsize length = g_ascii_strtoull(p, &start, 10);
    *name = (NamePiece){ start, strnlen(start, length) };
    return start + name->length;
}

static const char *skip_past(const char *p, char end)
{
    p = strchrnul(p, end);
    return p + (*p != 0);
}

/* One piece of a nested name that has no bearing on the last component. */
static const char *skip_piece(const char *p, int *depth)
{
    if ((*p == 'S' || *p == 'D') && g_ascii_islower(p[1]))
        return p + 2;
    if (*p == 'S' || *p == 'T' || *p == 'A')
        return skip_past(p, '_');
    if (*p == 'L' && *depth > 1 && g_ascii_islower(p[1]))
        return skip_past(p, 'E');
    if (strchr("INXJF", *p) || (*p == 'L' && *depth > 1))
        ++*depth;
    *depth -= *p == 'E';
    return p + 1;
}

/* nested-name: N (source-name | template-args | qualifier)* E */
static NamePiece last_component(const char *p)
{
    NamePiece last = { 0 }, inner;
    for (int depth = 1; *p && depth > 0;) {
        if (depth == 1 && (*p == 'C' || *p == 'D' || g_ascii_islower(*p)) && last.text)
            break; /* a constructor, destructor or operator goes by its class's name */
        p = g_ascii_isdigit(*p) ? read_name(p, depth == 1 ? &last : &inner) : skip_piece(p, &depth);
    }
    return last;
}

/* local-name: Z function E source-name [_ discriminator] */
static NamePiece local_entity(const char *symbol)
{
    enum { MAX_TRIES = 8 };
    int tries = 0;
    for (const char *p = symbol + strlen(symbol) - 1; p > symbol && tries < MAX_TRIES; p--) {
        if (p[0] != 'E' || !g_ascii_isdigit(p[1]))
            continue;
        tries++;
        NamePiece name;
        const char *rest = read_name(p + 1, &name);
        const bool whole = name.length == g_ascii_strtoull(p + 1, NULL, 10);
        if (whole && (!*rest || (*rest == '_' && !rest[strspn(rest, "_0123456789")])))
            return name;
    }
    return (NamePiece){ 0 };
}

const char *mangle_plain_name(Arena *arena, const char *symbol)
{
    /* With separate compilation, a static name starts with this, and then the name of its file. */
    static const char local[] = "__nv_static_";
    if (g_str_has_prefix(symbol, local)) {
        char *file = NULL;
        const gsize length = g_ascii_strtoull(symbol + strlen(local), &file, 10) + 2;
        symbol = strnlen(file, length + 1) > length ? file + length : symbol;
    }
    if (!g_str_has_prefix(symbol, "_Z"))
        return symbol;
    const char *p = symbol + 2 + (symbol[2] == 'L');
    NamePiece name = { 0 };
    if (*p == 'Z')
        name = local_entity(p);
    else if (*p == 'N')
        name = last_component(p + 1);
    else if (g_ascii_isdigit(*p))
        read_name(p, &name);
    return name.length ? arena_string(arena, name.text, name.length) : symbol;
}
