/* The launcher is compiled as device code, so the compiler lets it do things that the host cannot.
 * The source text shows these. */
#include "base/tokens.h"
#include "grader/lab/checker.h"

/* From a `__device__`: the name that ends a plain declaration such as `float total;`, or NULL. */
static const SourceToken *variable_name(const SourceToken *token, const SourceToken *end)
{
    for (; token < end && token->kind == SOURCE_NAME; token++)
        if (source_token_among(token, "__managed__ const constexpr"))
            return NULL;
    return token < end && source_token_among(token, "; = [") ? token - 1 : NULL;
}

char **host_rules_device_variables(const GArray *tokens)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (!source_token_is(token, "__device__") || token->in_directive ||
            (i > 0 && source_token_among(token - 1, "__managed__ const constexpr")))
            continue;
        const SourceToken *name = variable_name(token, token + (tokens->len - i));
        if (name)
            g_ptr_array_add(names, source_token_text(name));
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

static void report_plain_call(Checker *checker, const SourceToken *name)
{
    g_autofree char *message = g_strdup_printf(
        "%.*s is a kernel, and cannot be called like a function.", (int)name->length, name->text);
    g_autofree char *advice = g_strdup_printf("Launch it: %.*s<<<blocks, threads>>>(...).",
                                              (int)name->length, name->text);
    const Finding finding = {
        VERDICT_COMPILE_ERROR, SEVERITY_ERROR, name->line, 0, message, advice
    };
    checker_add(checker, &finding, NULL);
}

void host_rules_explain(Checker *checker)
{
    const GArray *tokens = checker->cuda->tokens;
    if (checker_verdict(checker) != VERDICT_OUT_OF_BOUNDS || checker->launches->len > 0 ||
        source_tokens_find(tokens, "< < <"))
        return;
    for (guint i = 1; i + 1 < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        g_autofree char *name = source_token_text(token);
        if (source_token_among(token - 1, "; { }") && source_token_is(token + 1, "(") &&
            outline_kernel(&checker->cuda->outline, name))
            report_plain_call(checker, token);
    }
}
