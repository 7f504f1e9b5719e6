#include "toolchain/outline.h"

#include <string.h>

#define ATTRIBUTES                                                                            \
    "__align__ alignas __attribute__ __launch_bounds__ __declspec decltype __cluster_dims__ " \
    "__maxnreg__ noexcept throw __builtin_align__ static_assert"
#define KEYWORDS                                                                             \
    "void bool char short int long float double signed unsigned auto const volatile struct " \
    "class union enum override final std operator try"

enum { MAX_INCLUDES = 250, MAX_INCLUDE_NAME = 200 };

/* One #if. When its first branch leaves a bracket open, the others will open it again. Their
 * brackets are repeats, and are not counted. */
typedef struct {
    int depth_before;
    gboolean is_dead, is_repeat;
} Conditional;

typedef struct {
    Outline *outline;
    GArray *conditionals;
    guint dead, repeats; /* how many of them are so */
    int depth;
    GByteArray *is_repeat; /* for each token of `code` */
    GHashTable *macros;    /* name to the last token of its body */
} Builder;

static const SourceToken *token_at(const Outline *outline, guint index)
{
    return &g_array_index(outline->tokens, SourceToken, index);
}

static const SourceToken *code_at(const Outline *outline, guint index)
{
    static const SourceToken nothing = { .kind = SOURCE_SYMBOL, .text = "\n", .length = 1 };
    return index < outline->code->len ? outline->code->pdata[index] : &nothing;
}

const SourceToken *outline_token(const Outline *outline, const OutlineEntry *of, guint index)
{
    return of->is_macro ? token_at(outline, index) : code_at(outline, index);
}

const OutlineEntry *outline_declaration_on(const Outline *outline, guint line)
{
    for (guint i = outline->declarations->len; i-- > 0;) {
        const OutlineEntry *found = &g_array_index(outline->declarations, OutlineEntry, i);
        if (!found->is_macro && code_at(outline, found->first)->line <= line &&
            line <= code_at(outline, found->end - 1)->line)
            return found;
    }
    return NULL;
}

static gboolean is_symbol(const SourceToken *token, const char *any_of)
{
    return token->kind == SOURCE_SYMBOL && strchr(any_of, token->text[0]);
}

static int nesting(const SourceToken *token)
{
    return is_symbol(token, "([{") - is_symbol(token, ")]}");
}

guint outline_directive_end(const Outline *outline, guint first)
{
    guint end = first + 1;
    while (end < outline->tokens->len && token_at(outline, end)->in_directive &&
           !token_at(outline, end)->starts_directive)
        end++;
    return end;
}

static void note_include(Outline *outline, const SourceToken *first, const SourceToken *last)
{
    const gboolean angled = is_symbol(first, "<");
    if (!angled && first->kind != SOURCE_STRING)
        return;
    const char *name = first->text + 1;
    const char *end = memchr(name, angled ? '>' : '"', last->text + last->length - name);
    if (end && end - name <= MAX_INCLUDE_NAME && outline->includes->len < MAX_INCLUDES)
        g_ptr_array_add(outline->includes, g_strndup(name, end - name));
}

static void note_macro(Builder *builder, guint name, guint end)
{
    Outline *outline = builder->outline;
    const OutlineEntry macro = { name + 1, end, g_ptr_array_new(), .is_macro = TRUE };
    g_ptr_array_add(macro.names, (gpointer)token_at(outline, name));
    g_array_append_val(outline->declarations, macro);
    g_hash_table_insert(builder->macros, source_token_text(token_at(outline, name)),
                        (gpointer)token_at(outline, end - 1));
}

static void note_conditional(Builder *builder, const SourceToken *word, gboolean is_zero)
{
    GArray *stack = builder->conditionals;
    if (source_token_among(word, "if ifdef ifndef"))
        g_array_append_vals(stack, &(Conditional){ .depth_before = builder->depth }, 1);
    if (stack->len == 0)
        return;
    Conditional *top = &g_array_index(stack, Conditional, stack->len - 1);
    const gboolean ends = source_token_is(word, "endif");
    builder->dead -= top->is_dead;
    builder->repeats -= top->is_repeat;
    top->is_dead = is_zero && source_token_among(word, "if elif");
    top->is_repeat = !ends && builder->depth != top->depth_before;
    builder->dead += top->is_dead;
    builder->repeats += top->is_repeat;
    g_array_set_size(stack, stack->len - ends);
}

static void note_directive(Builder *builder, guint first, guint end)
{
    Outline *outline = builder->outline;
    if (end - first < 2)
        return;
    const SourceToken *word = token_at(outline, first + 1), *last = token_at(outline, end - 1);
    if (source_token_among(word, "if ifdef ifndef elif else endif"))
        note_conditional(builder, word, end - first == 3 && source_token_is(last, "0"));
    else if (source_token_is(word, "line") || word->kind == SOURCE_NUMBER)
        g_array_append_val(outline->line_marks, first);
    else if (builder->dead || word == last)
        return;
    else if (source_token_is(word, "include"))
        note_include(outline, word + 1, last);
    else if (source_token_is(word, "define"))
        note_macro(builder, first + 2, end);
}

static void separate_directives(Builder *builder)
{
    Outline *outline = builder->outline;
    for (guint i = 0, next; i < outline->tokens->len; i = next) {
        const SourceToken *token = token_at(outline, i);
        next = token->starts_directive ? outline_directive_end(outline, i) : i + 1;
        if (token->starts_directive) {
            note_directive(builder, i, next);
        } else if (!builder->dead) {
            const guint8 is_repeat = builder->repeats > 0;
            g_ptr_array_add(outline->code, (gpointer)token);
            g_byte_array_append(builder->is_repeat, &is_repeat, 1);
            builder->depth += is_repeat ? 0 : nesting(token);
        }
    }
}

/* Past the bracket that closes the one at `open`; past the end of the code if none does. */
static guint skip_brackets(const Builder *builder, guint open)
{
    const guint count = builder->outline->code->len;
    int depth = 1;
    for (guint i = open + 1; i < count; i++) {
        depth += builder->is_repeat->data[i] ? 0 : nesting(code_at(builder->outline, i));
        if (depth == 0)
            return i + 1;
    }
    return count + 1;
}

/* Past the > that closes the < at `open`, or at the semicolon that shows there is none. */
static guint skip_angles(const Builder *builder, guint open)
{
    guint i = open;
    for (int depth = 0; i < builder->outline->code->len;) {
        const SourceToken *token = code_at(builder->outline, i);
        if (is_symbol(token, ";{}"))
            break;
        depth += is_symbol(token, "<") - is_symbol(token, ">");
        i = nesting(token) > 0 ? skip_brackets(builder, i) : i + 1;
        if (depth == 0)
            break;
    }
    return i;
}

static void add_name(OutlineEntry *declaration, const SourceToken *token)
{
    if (token->kind == SOURCE_NAME && !source_token_among(token, KEYWORDS " " ATTRIBUTES))
        g_ptr_array_add(declaration->names, (gpointer)token);
}

/* The state of one declaration, read left to right outside its brackets. */
typedef struct {
    OutlineEntry declaration;
    const SourceToken *name; /* the last, if only template arguments have come since */
    gboolean in_initialiser, is_enum, is_operator, is_finished;
} DeclarationReader;

static guint read_parentheses(const Builder *builder, DeclarationReader *reading, guint at)
{
    OutlineEntry *declaration = &reading->declaration;
    const gboolean is_attribute = reading->name && source_token_among(reading->name, ATTRIBUTES);
    if (is_attribute || reading->in_initialiser || declaration->body)
        return skip_brackets(builder, at);
    if (is_symbol(code_at(builder->outline, at + 1), "*&")) {
        add_name(declaration, code_at(builder->outline, at + 2));
    } else if (!declaration->parameters || declaration->is_kernel) {
        declaration->parameters = at;
        if (reading->name && !reading->is_operator)
            add_name(declaration, reading->name);
    }
    return skip_brackets(builder, at);
}

static guint read_braces(const Builder *builder, DeclarationReader *reading, guint at)
{
    const guint end = skip_brackets(builder, at);
    for (guint i = at + 1; reading->is_enum && i + 1 < end; i++)
        if (is_symbol(code_at(builder->outline, i - 1), "{,"))
            add_name(&reading->declaration, code_at(builder->outline, i));
    if (reading->declaration.parameters && !reading->in_initialiser) {
        const SourceToken *next = code_at(builder->outline, end);
        reading->declaration.body = at;
        reading->is_finished = !is_symbol(next, "{,") && !source_token_is(next, "catch");
    }
    return end;
}

static guint read_symbol(const Builder *builder, DeclarationReader *reading, guint at)
{
    const SourceToken *token = code_at(builder->outline, at);
    const gboolean in_operator_name = reading->is_operator && !reading->declaration.parameters;
    const gboolean is_scope = is_symbol(token, ":") && token->text[1] == ':';
    if (is_symbol(token, "("))
        return read_parentheses(builder, reading, at);
    if (reading->name && !reading->in_initialiser && !is_scope && is_symbol(token, "=;,[{:"))
        add_name(&reading->declaration, reading->name);
    if (is_symbol(token, "{"))
        return read_braces(builder, reading, at);
    if (is_symbol(token, "["))
        return skip_brackets(builder, at);
    if (is_symbol(token, "=,") && !in_operator_name)
        reading->in_initialiser = is_symbol(token, "=");
    reading->is_finished = is_symbol(token, ";");
    return at + 1;
}

static guint read_next(const Builder *builder, DeclarationReader *reading, guint at)
{
    const SourceToken *token = code_at(builder->outline, at);
    if (builder->is_repeat->data[at]) {
        add_name(&reading->declaration, token);
        return at + 1;
    }
    if (is_symbol(token, "<") && reading->name && !reading->in_initialiser && !reading->is_operator)
        return skip_angles(builder, at);
    if (token->kind != SOURCE_NAME) {
        const guint next = read_symbol(builder, reading, at);
        reading->name = NULL;
        return next;
    }
    reading->name = token;
    reading->is_enum |= source_token_is(token, "enum");
    reading->is_operator |= source_token_is(token, "operator");
    reading->declaration.is_template |= source_token_is(token, "template");
    reading->declaration.is_kernel |= source_token_is(token, "__global__");
    reading->declaration.is_for_device |= source_token_among(token, "__global__ __device__");
    return at + 1;
}

/* Past a use of a macro that is a whole declaration, as its last character shows; else `at`. */
static guint skip_whole_macro(const Builder *builder, guint at, gboolean *is_call)
{
    g_autofree char *name = source_token_text(code_at(builder->outline, at));
    const SourceToken *last = g_hash_table_lookup(builder->macros, name);
    *is_call = last && is_symbol(code_at(builder->outline, at + 1), "(");
    if (!last || !is_symbol(last, ";}"))
        return at;
    return *is_call ? skip_brackets(builder, at + 1) : at + 1;
}

static guint read_declaration(const Builder *builder, guint first)
{
    Outline *outline = builder->outline;
    DeclarationReader reading = { .declaration = { .first = first, .names = g_ptr_array_new() } };
    OutlineEntry *declaration = &reading.declaration;
    guint at = skip_whole_macro(builder, first, &declaration->is_unclear);
    if (at == first)
        while (at < outline->code->len && !reading.is_finished &&
               !is_symbol(code_at(outline, at), "}"))
            at = read_next(builder, &reading, at);
    declaration->is_unclear |= !reading.is_finished || at > outline->code->len;
    declaration->end = MIN(at, outline->code->len);
    if (reading.is_operator || (source_token_is(code_at(outline, first), "using") &&
                                source_token_is(code_at(outline, first + 1), "namespace")))
        g_ptr_array_set_size(declaration->names, 0);
    g_array_append_val(outline->declarations, *declaration);
    return declaration->end;
}

/* Past `inline? namespace a::b {`, `extern "C" {` or a closing brace; else `at`. */
static guint skip_wrapper(const Outline *outline, guint at)
{
    if (is_symbol(code_at(outline, at), "}"))
        return at + 1;
    guint i = at + source_token_is(code_at(outline, at), "inline");
    if (source_token_is(code_at(outline, i), "namespace")) {
        while (code_at(outline, i)->kind == SOURCE_NAME || is_symbol(code_at(outline, i), ":"))
            i++;
    } else if (source_token_is(code_at(outline, i), "extern") &&
               code_at(outline, i + 1)->kind == SOURCE_STRING) {
        i += 2;
    }
    return i > at && is_symbol(code_at(outline, i), "{") ? i + 1 : at;
}

static void declaration_clear(gpointer declaration)
{
    g_ptr_array_unref(((OutlineEntry *)declaration)->names);
}

static const SourceToken *defined_name(const OutlineEntry *declaration)
{
    const GPtrArray *names = declaration->names;
    return declaration->body && names->len ? names->pdata[names->len - 1] : NULL;
}

static void list_kernels(Outline *outline)
{
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *found = &g_array_index(outline->declarations, OutlineEntry, i);
        if (found->is_kernel && defined_name(found))
            g_array_append_vals(outline->kernels,
                                &(SourceKernel){ source_token_text(defined_name(found)), found },
                                1);
    }
}

static void kernel_clear(gpointer kernel)
{
    g_free(((SourceKernel *)kernel)->name);
}

guint outline_definition_line(const Outline *outline, const char *name)
{
    for (guint i = 0; i < outline->declarations->len; i++) {
        const SourceToken *defined =
            defined_name(&g_array_index(outline->declarations, OutlineEntry, i));
        if (defined && source_token_is(defined, name))
            return defined->line;
    }
    return 0;
}

const SourceKernel *outline_kernel(const Outline *outline, const char *name)
{
    for (guint i = 0; i < outline->kernels->len; i++)
        if (g_strcmp0(g_array_index(outline->kernels, SourceKernel, i).name, name) == 0)
            return &g_array_index(outline->kernels, SourceKernel, i);
    return NULL;
}

void outline_init(Outline *outline, const GArray *tokens)
{
    *outline = (Outline){
        .tokens = tokens,
        .code = g_ptr_array_new(),
        .declarations = g_array_new(FALSE, FALSE, sizeof(OutlineEntry)),
        .includes = g_ptr_array_new_with_free_func(g_free),
        .line_marks = g_array_new(FALSE, FALSE, sizeof(guint)),
        .kernels = g_array_new(FALSE, FALSE, sizeof(SourceKernel)),
    };
    g_array_set_clear_func(outline->kernels, kernel_clear);
    g_array_set_clear_func(outline->declarations, declaration_clear);
    g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(Conditional));
    g_autoptr(GByteArray) is_repeat = g_byte_array_new();
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = { outline, conditionals, .is_repeat = is_repeat, .macros = macros };
    separate_directives(&builder);
    for (guint at = 0; at < outline->code->len;) {
        const guint inside = skip_wrapper(outline, at);
        at = inside > at ? inside : read_declaration(&builder, at);
    }
    list_kernels(outline);
}

void outline_clear(Outline *outline)
{
    g_array_unref(outline->kernels);
    g_ptr_array_unref(outline->code);
    g_array_unref(outline->declarations);
    g_ptr_array_unref(outline->includes);
    g_array_unref(outline->line_marks);
}
