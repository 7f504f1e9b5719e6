#include "grader/lab/declaration.h"

#include "toolchain/lexer.h"

static bool is_qualifier(const SourceToken *token)
{
    static const char *const qualifiers[] = {
        "const", "volatile", "__restrict__", "__restrict", "signed", "std", "__grid_constant__",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (source_token_is(token, qualifiers[i]))
            return true;
    return false;
}

static Declaration read_declaration(const SourceToken *token, const SourceToken *end)
{
    Declaration declaration = { 0 };
    g_autoptr(GString) words = g_string_new(NULL);
    gsize last_word = 0;
    guint depth = 0;
    for (; token < end && !source_token_is(token, "="); token++) {
        depth += source_token_is(token, "*") || source_token_is(token, "[");
        if (source_token_is(token, "["))
            break;
        if (token->kind == SOURCE_NAME && !is_qualifier(token)) {
            last_word = words->len;
            g_string_append_printf(words, "%s%.*s", words->len ? " " : "", (int)token->length,
                                   token->text);
        }
    }
    declaration.is_pointer = depth > 0;
    if (last_word && !element_type_parse(words->str, &declaration.type)) {
        g_strlcpy(declaration.name, words->str + last_word + 1, sizeof declaration.name);
        g_string_truncate(words, last_word);
    }
    g_strlcpy(declaration.type_name, words->str, sizeof declaration.type_name);
    declaration.is_known = depth < 2 && element_type_parse(words->str, &declaration.type);
    return declaration;
}

Declaration declaration_parse(const char *text)
{
    g_autoptr(GArray) tokens = source_tokens(text);
    const SourceToken *first = (const SourceToken *)(void *)tokens->data;
    return tokens->len ? read_declaration(first, first + tokens->len) : (Declaration){ 0 };
}

/* From just after a "(": the list, if a "{" follows its ")". `*stop` is where reading ended. */
static GArray *read_list(const SourceToken *first, const SourceToken *end, const SourceToken **stop)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Declaration));
    int depth = 0;
    for (*stop = first; *stop < end - 1; (*stop)++) {
        const SourceToken *token = *stop;
        depth += source_token_is(token, "(") - source_token_is(token, ")");
        if (depth < 0 || (depth == 0 && source_token_is(token, ","))) {
            const Declaration declaration = read_declaration(first, token);
            g_array_append_val(list, declaration);
            first = token + 1;
        }
        if (depth < 0)
            return source_token_is(token + 1, "{") ? g_steal_pointer(&list) : NULL;
    }
    return NULL;
}

GArray *declarations_of(const char *source, const char *function, uint32_t *line)
{
    g_autoptr(GArray) tokens = source_tokens(source);
    if (tokens->len < 3)
        return NULL;
    const SourceToken *token = &g_array_index(tokens, SourceToken, 0), *end = token + tokens->len;
    for (; token + 2 < end; token++) {
        if (!source_token_is(token, function) || !source_token_is(token + 1, "("))
            continue;
        *line = token->line;
        GArray *list = read_list(token + 2, end, &token);
        if (list)
            return list;
    }
    *line = 0;
    return NULL;
}
