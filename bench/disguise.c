/* Prints a disguised copy of a CUDA file, for bench/similar.sh. Each level adds to those before it:
 *
 *   1  other names, comments and layout
 *   2  i++ becomes ++i and back, and x += y becomes x = x + (y)
 *   3  for loops become while loops
 *   4  statements that do nothing are put between the others
 *
 *   disguise FILE LEVEL SEED */
#include "base/files.h"
#include "base/tokens.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const SourceToken *end;
    GHashTable *own; /* the names that the file declares */
    GRand *random;
    guint level, seed;
} Disguise;

static void put_statement(const Disguise *disguise, const SourceToken *first,
                          const SourceToken *end);

static gboolean is(const Disguise *disguise, const SourceToken *at, const char *pattern)
{
    return source_tokens_match(at, disguise->end, pattern);
}

/* Just past the first of `stops` that lies outside all brackets, or past the bracket at `at`. */
static const SourceToken *skip_to(const Disguise *disguise, const SourceToken *at,
                                  const char *stops)
{
    for (int depth = 0; at < disguise->end; at++) {
        depth += source_token_among(at, "( [ {") - source_token_among(at, ") ] }");
        if (depth <= 0 && source_token_among(at, stops))
            return at + 1;
    }
    return at;
}

static const SourceToken *statement_end(const Disguise *disguise, const SourceToken *at)
{
    if (at->starts_directive)
        return statement_end(disguise, source_directive_end(at, disguise->end));
    if (!source_token_among(at, "for if while"))
        return skip_to(disguise, at, source_token_is(at, "{") ? "}" : ";");
    const SourceToken *end = statement_end(disguise, skip_to(disguise, at + 1, ")"));
    return source_token_is(at, "if") && is(disguise, end, "else") ? statement_end(disguise, end + 1)
                                                                  : end;
}

static void put_token(const Disguise *disguise, const SourceToken *token)
{
    fputs(token->starts_directive ? "\n" : token->is_joined ? "" : " ", stdout);
    if (g_hash_table_contains(disguise->own, token) && !source_token_is(token - 1, "."))
        printf("v%x", (source_token_hash(token) + disguise->seed) * 2654435761U);
    else
        printf("%.*s", (int)token->length, token->text);
    if (token->in_directive && (token + 1 == disguise->end || !token[1].in_directive))
        putchar('\n');
}

static void put_tokens(const Disguise *disguise, const SourceToken *at, const SourceToken *end)
{
    for (; at < end; at++) {
        const gboolean is_before = is(disguise, at, "+ + NAME"),
                       is_after = is(disguise, at, "NAME + +");
        if (disguise->level < 2 || (!is_before && !is_after)) {
            put_token(disguise, at);
            continue;
        }
        fputs(is_before ? " " : " ++", stdout);
        put_token(disguise, is_before ? at + 2 : at);
        fputs(is_before ? "++" : "", stdout);
        at += 2;
    }
}

static void put_simple(const Disguise *disguise, const SourceToken *first, const SourceToken *end)
{
    const SourceToken *plus = skip_to(disguise, first, "+ = ;") - 1;
    if (disguise->level < 2 || plus >= end || !is(disguise, plus, "+ =") ||
        skip_to(disguise, plus, ", ;") < end) {
        put_tokens(disguise, first, end);
        return;
    }
    put_tokens(disguise, first, plus);
    fputs(" = ", stdout);
    put_tokens(disguise, first, plus);
    fputs(" + (", stdout);
    put_tokens(disguise, plus + 2, end - 1);
    fputs(");", stdout);
}

static void put_as_while(const Disguise *disguise, const SourceToken *loop, const SourceToken *end)
{
    const SourceToken *test = skip_to(disguise, loop + 2, ";"),
                      *step = skip_to(disguise, test, ";");
    const SourceToken *body = skip_to(disguise, loop + 1, ")");
    fputs(" {", stdout);
    put_tokens(disguise, loop + 2, test);
    fputs("\nwhile (", stdout);
    put_tokens(disguise, test, step - 1);
    fputs(") {\n", stdout);
    put_statement(disguise, body, end);
    put_tokens(disguise, step, body - 1);
    fputs("; } }", stdout);
}

static void put_block(const Disguise *disguise, const SourceToken *open, const SourceToken *end)
{
    fputs(" {\n", stdout);
    for (const SourceToken *at = open + 1, *next; at < end - 1; at = next) {
        next = statement_end(disguise, at);
        const guint32 spare = g_rand_int(disguise->random);
        if (disguise->level >= 4 && spare % 3 == 0)
            printf("int s%x = %u; s%x = s%x * %u - (s%x >> 1);\n", spare, spare % 97, spare, spare,
                   spare % 13, spare);
        if (spare % 5 == 0)
            printf("// step %u\n", spare % 100);
        put_statement(disguise, at, next);
    }
    fputs("}", stdout);
}

static void put_statement(const Disguise *disguise, const SourceToken *first,
                          const SourceToken *end)
{
    while (first->starts_directive)
        first = source_directive_end(first, disguise->end); /* a #pragma */
    if (source_token_is(first, "{")) {
        put_block(disguise, first, end);
    } else if (source_token_is(first, "for") && disguise->level >= 3) {
        put_as_while(disguise, first, end);
    } else if (source_token_among(first, "for if while")) {
        const SourceToken *body = skip_to(disguise, first + 1, ")"),
                          *rest = statement_end(disguise, body);
        put_tokens(disguise, first, body);
        put_statement(disguise, body, rest);
        if (rest < end) {
            fputs(" else", stdout);
            put_statement(disguise, rest + 1, end);
        }
    } else {
        put_simple(disguise, first, end);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    g_autofree char *source = argc == 4 ? file_read_text(argv[1], 1 << 20, NULL) : NULL;
    if (!source) {
        fputs("usage: disguise FILE LEVEL SEED\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(GArray) tokens = source_tokens(source);
    const SourceToken *first = (const SourceToken *)(void *)tokens->data;
    const guint seed = (guint)strtoul(argv[3], NULL, 10);
    g_autoptr(GHashTable) own = g_hash_table_new(source_token_hash, source_token_equal);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const Disguise disguise = { first + tokens->len, own, random, (guint)strtoul(argv[2], NULL, 10),
                                seed };
    for (const SourceToken *at = first + 1; at < disguise.end; at++)
        if (at->kind == SOURCE_NAME &&
            source_token_among(at - 1, "int float bool unsigned void define") &&
            !source_token_among(at, "solve __launch_bounds__"))
            g_hash_table_add(own, (gpointer)at);
    for (const SourceToken *at = first; at < disguise.end; at++) {
        if (at == first || !is(&disguise, at - 1, ") {")) {
            put_token(&disguise, at);
            continue;
        }
        const SourceToken *end = skip_to(&disguise, at, "}");
        put_statement(&disguise, at, end);
        at = end - 1;
    }
    return EXIT_SUCCESS;
}
