#include "toolchain/defines.h"

#include "base/error.h"
#include "base/tokens.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const SourceToken *first, *end;
} Tokens;

static bool is_one_of(const SourceToken *token, const char *symbols)
{
    return token->kind == SOURCE_SYMBOL && strchr(symbols, *token->text);
}

/* The last token of the macro that `name` defines, or NULL if it defines none with a value. */
static const SourceToken *macro_end(Tokens all, const SourceToken *name)
{
    if (name - all.first < 2 || !name[-2].starts_directive || !source_token_is(name - 1, "define"))
        return NULL;
    const SourceToken *last = name;
    while (last + 1 < all.end && last[1].in_directive && !last[1].starts_directive)
        last++;
    return last == name ? NULL : last;
}

/* The same for `name = value` in a declaration of constants. */
static const SourceToken *constant_end(Tokens all, const SourceToken *name)
{
    if (name == all.first || all.end - name < 4 || !is_one_of(name + 1, "=") ||
        is_one_of(name + 2, "=") || (name[-1].kind != SOURCE_NAME && !is_one_of(name - 1, ",")))
        return NULL;
    bool is_constant = false;
    for (const SourceToken *t = name;
         t > all.first && !is_one_of(t - 1, ";{}") && !t[-1].in_directive;) {
        if (source_token_is(--t, "template"))
            return NULL;
        is_constant |= source_token_is(t, "const") || source_token_is(t, "constexpr");
    }
    int depth = 0;
    for (const SourceToken *t = name + 2; is_constant && t < all.end && depth >= 0; t++) {
        if (depth == 0 && is_one_of(t, ",;"))
            return t - 1;
        depth += is_one_of(t, "({") - is_one_of(t, ")}");
    }
    return NULL;
}

typedef enum { NAME_ABSENT, NAME_USED, NAME_DEFINED } Presence;

static Presence apply(GString *out, const char *source, const char *name, const char *value)
{
    g_autoptr(GArray) lexed = source_tokens(source);
    const SourceToken *first = (const SourceToken *)(const void *)lexed->data;
    const Tokens all = { first, lexed->len ? first + lexed->len : first };
    Presence presence = NAME_ABSENT;
    for (const SourceToken *token = all.first; token != all.end; token++) {
        if (!source_token_is(token, name))
            continue;
        presence = MAX(presence, NAME_USED);
        const SourceToken *last =
            token->in_directive ? macro_end(all, token) : constant_end(all, token);
        if (!last)
            continue;
        presence = NAME_DEFINED;
        g_string_append_len(out, source, token->text + token->length - source);
        g_string_append_printf(out, "%s%s", token->in_directive ? " " : " = ", value);
        for (source = token->text; source < last->text + last->length; source++)
            if (*source == '\n')
                g_string_append_c(out, '\n');
        token = last;
    }
    g_string_append(out, source);
    return presence;
}

char *defines_apply(const char *source, const char *const *defines, char ***rest, GError **error)
{
    g_autofree char *text = g_strdup(source);
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    for (; defines && *defines; defines++) {
        g_auto(GStrv) sides = g_strsplit(*defines, "=", 2);
        GString *out = g_string_new(NULL);
        const Presence presence =
            sides[0] ? apply(out, text, sides[0], sides[1] ? sides[1] : "1") : NAME_ABSENT;
        g_free(text);
        text = g_string_free(out, FALSE);
        if (presence == NAME_ABSENT && g_strcmp0(sides[0], "NDEBUG") != 0) {
            input_error(error, "-D %s: the file has no macro or constant of that name", *defines);
            return NULL;
        }
        if (presence != NAME_DEFINED)
            g_strv_builder_add(others, *defines);
    }
    *rest = g_strv_builder_end(others);
    return g_steal_pointer(&text);
}
