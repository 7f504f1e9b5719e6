/* The launcher is compiled as device code, so the compiler lets it do things that the host cannot.
 * The source text shows these. */
#include "base/tokens.h"
#include "grader/lab/checker.h"

static void report_plain_call(Checker *checker, const SourceToken *name)
{
    g_autofree char *message = g_strdup_printf(
        "%.*s is a kernel, and cannot be called like a function.", (int)name->length, name->text);
    g_autofree char *advice = g_strdup_printf("Launch it: %.*s<<<blocks, threads>>>(...).",
                                              (int)name->length, name->text);
    const Finding finding = {
        .kind = VERDICT_COMPILE_ERROR, .line = name->line, .message = message, .advice = advice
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
