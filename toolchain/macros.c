/* A macro's replacement is pushed back onto the input, to be scanned again. Under it goes a marker,
 * and until that is read the macro is active: its own name is then left alone for good. */
#include "toolchain/macros.h"

#include <string.h>

enum { MAX_WORK = 3000000, MAX_NESTING = 200 };

typedef struct {
    SourceToken name;
    GArray *parameters; /* SourceToken; NULL unless it is like a function */
    GArray *body;
    gboolean is_variadic, is_active;
} Macro;

struct Macros {
    MacroHooks hooks;
    GStringChunk *strings;
    GHashTable *defined; /* a Macro's name to it */
    GPtrArray *all;      /* with those that are no longer defined, which may still be active */
    gsize work;
    guint nesting;
};

typedef struct {
    GArray
        *pending; /* SourceToken, the next one last; a marker has no length, and a Macro as text */
    gboolean reads_files;
} MacroInput;

static void macro_free(gpointer data)
{
    Macro *macro = data;
    g_clear_pointer(&macro->parameters, g_array_unref);
    g_array_unref(macro->body);
    g_free(macro);
}

Macros *macros_new(const MacroHooks *hooks, GStringChunk *strings)
{
    Macros *macros = g_new(Macros, 1);
    *macros = (Macros){ .hooks = *hooks,
                        .strings = strings,
                        .defined = g_hash_table_new(source_token_hash, source_token_equal),
                        .all = g_ptr_array_new_with_free_func(macro_free) };
    return macros;
}

void macros_free(Macros *macros)
{
    g_hash_table_unref(macros->defined);
    g_ptr_array_unref(macros->all);
    g_free(macros);
}

gboolean macros_spend(Macros *macros, gsize tokens)
{
    return (macros->work += tokens) <= MAX_WORK;
}

static void fail(const Macros *macros, const SourceToken *name, const char *problem)
{
    g_autofree char *message =
        g_strdup_printf("macro \"%.*s\" %s", (int)name->length, name->text, problem);
    macros->hooks.fail(name->line, message, macros->hooks.data);
}

static SourceToken *token_at(const GArray *tokens, guint index)
{
    return &g_array_index(tokens, SourceToken, index);
}

/* parameters: "(" (name ",")* (name | name? "...")? ")". Returns what follows, or NULL. */
static const SourceToken *read_parameters(Macro *macro, const SourceToken *at,
                                          const SourceToken *end)
{
    static const SourceToken rest = { .kind = SOURCE_NAME, .text = "__VA_ARGS__", .length = 11 };
    macro->parameters = source_tokens_new();
    if (source_tokens_match(at, end, "( )"))
        return at + 2;
    do {
        const gboolean is_named = source_tokens_match(++at, end, "NAME");
        g_array_append_vals(macro->parameters, is_named ? at : &rest, 1);
        at += is_named;
        macro->is_variadic = source_tokens_match(at, end, ". . . )");
        at += macro->is_variadic ? 3 : 0;
        if (!is_named && !macro->is_variadic)
            return NULL;
    } while (source_tokens_match(at, end, ","));
    return source_tokens_match(at, end, ")") ? at + 1 : NULL;
}

void macros_define(Macros *macros, const SourceToken *name, const SourceToken *end)
{
    Macro *macro = g_new0(Macro, 1);
    *macro = (Macro){ .name = *name, .body = source_tokens_new() };
    g_ptr_array_add(macros->all, macro);
    const SourceToken *body = name + 1;
    if (source_tokens_match(body, end, "(") && body->is_joined)
        body = read_parameters(macro, body, end);
    if (!body) {
        fail(macros, name, "has a faulty list of parameters");
        return;
    }
    g_array_append_vals(macro->body, body, end - body);
    g_hash_table_replace(macros->defined, &macro->name, macro);
}

void macros_undefine(Macros *macros, const SourceToken *name)
{
    g_hash_table_remove(macros->defined, name);
}

gboolean macros_has(const Macros *macros, const SourceToken *name)
{
    return g_hash_table_contains(macros->defined, name);
}

static Macro *macro_named(const Macros *macros, const SourceToken *token)
{
    const gboolean may_expand = token->kind == SOURCE_NAME && !token->is_final;
    return may_expand ? g_hash_table_lookup(macros->defined, token) : NULL;
}

static gboolean next_token(Macros *macros, MacroInput *input, SourceToken *token)
{
    for (gboolean follows_macro = FALSE; macros_spend(macros, 0); follows_macro = TRUE) {
        if (input->pending->len > 0) {
            *token = *token_at(input->pending, input->pending->len - 1);
            g_array_set_size(input->pending, input->pending->len - 1);
        } else if (!input->reads_files || !macros->hooks.read(token, macros->hooks.data)) {
            return FALSE;
        }
        if (token->length > 0) {
            const Macro *macro = macro_named(macros, token);
            token->is_final |= macro && macro->is_active;
            token->is_apart |= follows_macro;
            return TRUE;
        }
        ((Macro *)(void *)token->text)->is_active = FALSE;
    }
    return FALSE;
}

static void push_back(Macros *macros, MacroInput *input, const GArray *tokens)
{
    for (guint i = macros_spend(macros, tokens->len) ? tokens->len : 0; i-- > 0;)
        g_array_append_vals(input->pending, token_at(tokens, i), 1);
}

/* From just after the "(": a GArray of tokens for each parameter. NULL after an error. */
static GPtrArray *read_arguments(Macros *macros, MacroInput *input, const Macro *macro,
                                 const SourceToken *name)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const guint wanted = macro->parameters->len;
    GArray *argument = source_tokens_new();
    g_ptr_array_add(arguments, argument);
    SourceToken token;
    for (int depth = 0;;) {
        if (!next_token(macros, input, &token)) {
            fail(macros, name, "lacks the \")\" after its arguments");
            return NULL;
        }
        depth += source_token_is(&token, "(") - source_token_is(&token, ")");
        if (depth < 0)
            break;
        if (depth == 0 && source_token_is(&token, ",") &&
            !(macro->is_variadic && arguments->len == wanted))
            g_ptr_array_add(arguments, argument = source_tokens_new());
        else
            g_array_append_val(argument, token);
    }
    if (macro->is_variadic && arguments->len + 1 == wanted)
        g_ptr_array_add(arguments, source_tokens_new());
    if (arguments->len == wanted || (wanted == 0 && arguments->len == 1 && argument->len == 0))
        return g_steal_pointer(&arguments);
    fail(macros, name,
         arguments->len > wanted ? "is given too many arguments" : "is given too few arguments");
    return NULL;
}

/* Appends the tokens of a new piece of text, of which the first is placed as `like` is. */
static void append_text(Macros *macros, GArray *out, const char *text, SourceToken like)
{
    macros_spend(macros, strlen(text) / 8);
    g_autoptr(GArray) tokens = source_tokens(g_string_chunk_insert(macros->strings, text));
    for (guint i = 0; i < tokens->len; i++) {
        SourceToken token = *token_at(tokens, i);
        token.line = like.line;
        token.is_joined = i > 0 || like.is_joined;
        token.is_apart = i == 0 && like.is_apart;
        g_array_append_val(out, token);
    }
}

static char *quote(const GArray *tokens)
{
    GString *text = g_string_new("\"");
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = token_at(tokens, i);
        g_string_append(text, i > 0 && !token->is_joined ? " " : "");
        for (const char *c = token->text; c < token->text + token->length; c++) {
            g_string_append(text, token->kind == SOURCE_STRING && strchr("\"\\", *c) ? "\\" : "");
            g_string_append_c(text, *c);
        }
    }
    return g_string_free(g_string_append_c(text, '"'), FALSE);
}

/* The state of replacing one use of a macro. */
typedef struct {
    const Macro *macro;
    const GPtrArray *arguments;
    GPtrArray *expanded; /* each argument's expansion, once it has been needed */
    GArray *out;
    gboolean has_operand; /* whether what a ## would take on its left is not empty */
} Substitution;

/* The index of the parameter that a token names, or -1. */
static int parameter_index(const Macro *macro, const SourceToken *token)
{
    for (guint i = 0; macro->parameters && i < macro->parameters->len; i++)
        if (source_token_equal(token, token_at(macro->parameters, i)))
            return (int)i;
    return -1;
}

static const GArray *expanded_argument(Macros *macros, Substitution *use, int index)
{
    if (!use->expanded->pdata[index]) {
        use->expanded->pdata[index] = source_tokens_new();
        macros_expand(macros, use->arguments->pdata[index], use->expanded->pdata[index]);
    }
    return use->expanded->pdata[index];
}

/* Appends tokens that stand where `place` does in the body, pasting the first if asked. */
static void append_operand(Macros *macros, Substitution *use, const GArray *tokens,
                           const SourceToken *place, gboolean pastes)
{
    const gboolean joins = pastes && use->has_operand;
    use->has_operand = joins || tokens->len > 0;
    if (tokens->len == 0 || !macros_spend(macros, tokens->len))
        return;
    SourceToken first = *token_at(tokens, 0);
    if (joins) {
        const SourceToken left = *token_at(use->out, use->out->len - 1);
        g_autofree char *text =
            g_strdup_printf("%.*s%.*s", (int)left.length, left.text, (int)first.length, first.text);
        g_array_set_size(use->out, use->out->len - 1);
        append_text(macros, use->out, text, left);
        use->has_operand = use->out->len > 0;
    } else {
        first.is_joined = place->is_joined;
        first.is_apart |=
            parameter_index(use->macro, place) >= 0 ||
            (place > token_at(use->macro->body, 0) && parameter_index(use->macro, place - 1) >= 0);
        g_array_append_val(use->out, first);
    }
    g_array_append_vals(use->out, token_at(tokens, 0) + 1, tokens->len - 1);
}

static gboolean is_paste(const SourceToken *at, const SourceToken *end)
{
    return source_tokens_match(at, end, "# #") && at[1].is_joined;
}

static gboolean has_variable_arguments(const Substitution *use)
{
    return ((const GArray *)use->arguments->pdata[use->arguments->len - 1])->len > 0;
}

/* Returns how many tokens of the body it has used. */
static guint substitute_one(Macros *macros, Substitution *use, const SourceToken *at,
                            const SourceToken *end, gboolean pastes)
{
    const int index = parameter_index(use->macro, at);
    const int quoted =
        source_tokens_match(at, end, "# NAME") ? parameter_index(use->macro, at + 1) : -1;
    g_autoptr(GArray) made = source_tokens_new();
    const GArray *operand = made;
    if (quoted >= 0) {
        g_autofree char *text = quote(use->arguments->pdata[quoted]);
        append_text(macros, made, text, *at);
    } else if (index < 0) {
        g_array_append_vals(made, at, 1);
    } else if (pastes || is_paste(at + 1, end)) {
        operand = use->arguments->pdata[index];
    } else {
        operand = expanded_argument(macros, use, index);
    }
    if (pastes && use->has_operand && use->macro->is_variadic &&
        index + 1 == (int)use->arguments->len &&
        source_token_is(token_at(use->out, use->out->len - 1), ",")) {
        g_array_set_size(use->out, use->out->len - !has_variable_arguments(use));
        pastes = FALSE;
    }
    append_operand(macros, use, operand, at, pastes);
    return quoted >= 0 ? 2 : 1;
}

static void substitute(Macros *macros, Substitution *use)
{
    const GArray *body = use->macro->body;
    const SourceToken *at = body->len ? token_at(body, 0) : NULL, *end = at ? at + body->len : NULL;
    const SourceToken *optional_end = NULL; /* the ")" of a __VA_OPT__ whose tokens count */
    for (gboolean pastes = FALSE; at != end;) {
        if (at == optional_end) {
            at++;
        } else if (is_paste(at, end)) {
            pastes = TRUE;
            at += 2;
        } else if (use->macro->is_variadic && source_tokens_match(at, end, "__VA_OPT__ ( ANY")) {
            optional_end = at + 2;
            for (int depth = 0; optional_end + 1 < end && (depth || *optional_end->text != ')');
                 optional_end++)
                depth += source_token_is(optional_end, "(") - source_token_is(optional_end, ")");
            at = has_variable_arguments(use) ? at + 2 : optional_end;
        } else {
            at += substitute_one(macros, use, at, end, pastes);
            pastes = FALSE;
        }
    }
}

static void free_tokens(gpointer tokens)
{
    if (tokens)
        g_array_unref(tokens);
}

static void replace(Macros *macros, MacroInput *input, Macro *macro, const SourceToken *name,
                    const GPtrArray *arguments)
{
    g_autoptr(GArray) out = source_tokens_new();
    g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func(free_tokens);
    g_ptr_array_set_size(expanded, (int)arguments->len);
    substitute(macros, &(Substitution){ macro, arguments, expanded, out, FALSE });
    for (guint i = 0; i < out->len; i++) {
        SourceToken *token = token_at(out, i);
        token->line = name->line;
        token->in_directive = token->starts_directive = FALSE;
        token->is_joined = i == 0 ? name->is_joined : token->is_joined;
        token->is_apart |= i == 0;
    }
    macro->is_active = TRUE;
    g_array_append_vals(input->pending, &(SourceToken){ .text = (const char *)macro }, 1);
    push_back(macros, input, out);
}

/* FALSE if the token is no use of a macro. */
static gboolean expand_token(Macros *macros, MacroInput *input, const SourceToken *name)
{
    Macro *macro = macro_named(macros, name);
    SourceToken next;
    if (!macro || (macro->parameters && !next_token(macros, input, &next)))
        return FALSE;
    if (macro->parameters && !source_token_is(&next, "(")) {
        g_array_append_val(input->pending, next);
        return FALSE;
    }
    g_autoptr(GPtrArray) arguments =
        macro->parameters ? read_arguments(macros, input, macro, name) : g_ptr_array_new();
    if (arguments)
        replace(macros, input, macro, name, arguments);
    return TRUE;
}

void macros_expand(Macros *macros, const GArray *tokens, GArray *out)
{
    g_autoptr(GArray) pending = source_tokens_new();
    MacroInput input = { pending, .reads_files = !tokens };
    macros_spend(macros, ++macros->nesting > MAX_NESTING ? MAX_WORK : 0);
    if (tokens)
        push_back(macros, &input, tokens);
    for (SourceToken token; next_token(macros, &input, &token);) {
        if (expand_token(macros, &input, &token))
            continue;
        g_autofree char *text = macros->hooks.built_in(&token, macros->hooks.data);
        if (text)
            append_text(macros, out, text, token);
        else
            g_array_append_val(out, token);
    }
    macros->nesting--;
}
