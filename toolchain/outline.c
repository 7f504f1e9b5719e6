#include "toolchain/outline.h"

#include <string.h>

#define ATTRIBUTES                                                                            \
    "__align__ alignas __attribute__ __launch_bounds__ __declspec decltype __cluster_dims__ " \
    "__maxnreg__ noexcept throw __builtin_align__ static_assert __location__ requires asm __asm__"
#define KEYWORDS                                                                               \
    "void bool char short int long float double signed unsigned auto const volatile struct "   \
    "class union enum override final std operator try public private protected static inline " \
    "extern typedef constexpr template"
#define DEVICE_MARKS "__global__ __device__ __constant__ __managed__ __shared__"

enum { MAX_CLASS_DEPTH = 16 };

const SourceToken *outline_token(const Outline *outline, guint index)
{
    static const SourceToken nothing = { .kind = SOURCE_SYMBOL, .text = "\n", .length = 1 };
    return index < outline->code->len ? outline->code->pdata[index] : &nothing;
}

guint outline_position(const Outline *outline, guint index)
{
    return outline_token(outline, index) - &g_array_index(outline->tokens, SourceToken, 0);
}

static gboolean is_symbol(const SourceToken *token, const char *any_of)
{
    return token->kind == SOURCE_SYMBOL && strchr(any_of, token->text[0]);
}

static int nesting(const SourceToken *token)
{
    return is_symbol(token, "([{") - is_symbol(token, ")]}");
}

guint outline_skip_brackets(const Outline *outline, guint open)
{
    int depth = 1;
    for (guint i = open + 1; i < outline->code->len; i++)
        if ((depth += nesting(outline_token(outline, i))) == 0)
            return i + 1;
    return outline->code->len + 1;
}

gboolean outline_holds(const Outline *outline, guint first, guint end, const char *words)
{
    for (guint i = first; i < end; i++)
        if (source_token_among(outline_token(outline, i), words))
            return TRUE;
    return FALSE;
}

/* Past the > that closes the < at `open`, or at the semicolon that shows there is none. */
static guint skip_angles(const Outline *outline, guint open)
{
    guint i = open;
    for (int depth = 0; i < outline->code->len;) {
        const SourceToken *token = outline_token(outline, i);
        if (is_symbol(token, ";{}"))
            break;
        depth += is_symbol(token, "<") - is_symbol(token, ">");
        i = nesting(token) > 0 ? outline_skip_brackets(outline, i) : i + 1;
        if (depth == 0)
            break;
    }
    return i;
}

/* The state of one declaration, read left to right outside its brackets. */
typedef struct {
    Outline *outline;
    OutlineEntry entry;
    guint class_depth;
    const SourceToken *name; /* the last, if only template arguments have come since */
    gboolean in_initialiser, in_member_initialisers;
    gboolean has_class_key, is_enum, is_operator, is_finished;
} DeclarationReader;

static OutlineEntry read_declaration(Outline *outline, guint first, guint class_depth);

static void add_name(DeclarationReader *reader, const SourceToken *token)
{
    if (token && token->kind == SOURCE_NAME && !reader->in_member_initialisers &&
        !source_token_among(token, KEYWORDS " " ATTRIBUTES))
        g_ptr_array_add(reader->entry.names, (gpointer)token);
}

static guint read_parentheses(DeclarationReader *reader, guint at)
{
    const Outline *outline = reader->outline;
    OutlineEntry *entry = &reader->entry;
    const guint end = outline_skip_brackets(outline, at);
    if (reader->name && source_token_among(reader->name, ATTRIBUTES)) {
        if (source_token_among(reader->name, "__attribute__ __location__") &&
            outline_holds(outline, at, end, "device global constant managed shared"))
            entry->marks = SIDE_BOTH;
    } else if (reader->in_initialiser || entry->body) {
        return end;
    } else if (is_symbol(outline_token(outline, at + 1), "*&")) {
        for (guint i = at + 2; i < end && !is_symbol(outline_token(outline, i), "[("); i++)
            add_name(reader, outline_token(outline, i));
    } else {
        add_name(reader, reader->is_operator ? NULL : reader->name);
        if (!entry->parameters || entry->is_kernel) {
            entry->parameters = at;
            entry->function = reader->is_operator ? NULL : reader->name;
        }
    }
    return end;
}

static void read_members(DeclarationReader *reader, guint open, guint end)
{
    reader->entry.is_class = TRUE;
    for (guint at = open + 1; at + 1 < end && reader->class_depth < MAX_CLASS_DEPTH;) {
        OutlineEntry member = read_declaration(reader->outline, at, reader->class_depth + 1);
        member.owner = reader->entry.first;
        g_array_append_val(reader->outline->members, member);
        at = MAX(member.end, at + 1);
    }
}

static guint read_braces(DeclarationReader *reader, guint at)
{
    const Outline *outline = reader->outline;
    const guint end = outline_skip_brackets(outline, at);
    if (reader->in_initialiser)
        return end;
    if (reader->entry.parameters) {
        const SourceToken *next = outline_token(outline, end);
        reader->entry.body = at;
        reader->is_finished = !is_symbol(next, "{,") && !source_token_is(next, "catch");
    } else if (reader->is_enum) {
        for (guint i = at + 1; i + 1 < end; i++)
            if (is_symbol(outline_token(outline, i - 1), "{,"))
                add_name(reader, outline_token(outline, i));
    } else if (reader->has_class_key && !reader->entry.is_class) {
        read_members(reader, at, end);
    }
    return end;
}

static guint read_symbol(DeclarationReader *reader, guint at)
{
    const SourceToken *token = outline_token(reader->outline, at);
    const gboolean in_operator_name = reader->is_operator && !reader->entry.parameters;
    const gboolean is_scope =
        is_symbol(token, ":") && is_symbol(outline_token(reader->outline, at + 1), ":");
    if (is_scope)
        return at + 2;
    if (is_symbol(token, "("))
        return read_parentheses(reader, at);
    if (!reader->in_initialiser && is_symbol(token, "=;,[{:"))
        add_name(reader, reader->name);
    if (is_symbol(token, "{"))
        return read_braces(reader, at);
    if (is_symbol(token, "["))
        return outline_skip_brackets(reader->outline, at);
    if (is_symbol(token, "=,") && !in_operator_name)
        reader->in_initialiser = is_symbol(token, "=");
    reader->in_member_initialisers |= is_symbol(token, ":") && reader->entry.parameters;
    reader->is_finished = is_symbol(token, ";");
    return at + 1;
}

/* One of the toolkit's own macros, such as _CCCL_HOST_DEVICE, may stand for any marks. */
static Side marks_of(const SourceToken *token)
{
    if (*token->text != '_')
        return SIDE_NONE;
    if (g_strstr_len(token->text, token->length, "DEVICE") ||
        g_strstr_len(token->text, token->length, "QUALIFIER"))
        return SIDE_BOTH;
    return source_token_is(token, "__host__")        ? SIDE_HOST
           : source_token_among(token, DEVICE_MARKS) ? SIDE_DEVICE
                                                     : SIDE_NONE;
}

static guint read_next(DeclarationReader *reader, guint at)
{
    const SourceToken *token = outline_token(reader->outline, at);
    if (is_symbol(token, "<") && reader->name && !reader->in_initialiser && !reader->is_operator)
        return skip_angles(reader->outline, at);
    if (token->kind != SOURCE_NAME) {
        const guint next = read_symbol(reader, at);
        reader->name = NULL;
        return next;
    }
    const gboolean ends_name = source_token_among(token, "final __attribute__ __align__");
    if (ends_name && !reader->in_initialiser && reader->name && *reader->name->text != '_')
        add_name(reader, reader->name);
    reader->name = token;
    reader->has_class_key |= source_token_among(token, "struct class union");
    reader->is_enum |= source_token_is(token, "enum");
    reader->is_operator |= source_token_is(token, "operator");
    reader->entry.is_template |= source_token_is(token, "template");
    reader->entry.is_kernel |= source_token_is(token, "__global__");
    reader->entry.marks |= marks_of(token);
    return at + 1;
}

static OutlineEntry read_declaration(Outline *outline, guint first, guint class_depth)
{
    DeclarationReader reader = { .outline = outline,
                                 .entry = { .first = first, .names = g_ptr_array_new() },
                                 .class_depth = class_depth };
    guint at = first;
    while (at < outline->code->len && !reader.is_finished &&
           !is_symbol(outline_token(outline, at), "}"))
        at = read_next(&reader, at);
    reader.entry.is_unfinished = !reader.is_finished || at > outline->code->len;
    reader.entry.end = MIN(at, outline->code->len);
    if (reader.is_operator || (source_token_is(outline_token(outline, first), "using") &&
                               source_token_is(outline_token(outline, first + 1), "namespace")))
        g_ptr_array_set_size(reader.entry.names, 0);
    return reader.entry;
}

/* Past `inline? namespace a::b {`, `extern "C" {` or a closing brace; else `at`. */
static guint skip_wrapper(const Outline *outline, guint at)
{
    if (is_symbol(outline_token(outline, at), "}"))
        return at + 1;
    guint i = at + source_token_is(outline_token(outline, at), "inline");
    if (source_token_is(outline_token(outline, i), "namespace")) {
        while (outline_token(outline, i)->kind == SOURCE_NAME ||
               is_symbol(outline_token(outline, i), ":"))
            i++;
    } else if (source_token_is(outline_token(outline, i), "extern") &&
               outline_token(outline, i + 1)->kind == SOURCE_STRING) {
        i += 2;
    }
    return i > at && is_symbol(outline_token(outline, i), "{") ? i + 1 : at;
}

static void entry_clear(gpointer entry)
{
    g_ptr_array_unref(((OutlineEntry *)entry)->names);
}

static GArray *entries_new(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(OutlineEntry));
    g_array_set_clear_func(entries, entry_clear);
    return entries;
}

void outline_init(Outline *outline, const GArray *tokens)
{
    *outline =
        (Outline){ tokens, g_ptr_array_new(), entries_new(), entries_new(), g_ptr_array_new() };
    for (guint i = 0; i < tokens->len; i++)
        if (!g_array_index(tokens, SourceToken, i).in_directive)
            g_ptr_array_add(outline->code, &g_array_index(tokens, SourceToken, i));
    for (guint at = 0, next; at < outline->code->len; at = next) {
        if ((next = skip_wrapper(outline, at)) > at)
            continue;
        const OutlineEntry entry = read_declaration(outline, at, 0);
        g_array_append_val(outline->declarations, entry);
        next = entry.end;
    }
    for (guint i = 0; i < outline->declarations->len; i++) {
        OutlineEntry *entry = &g_array_index(outline->declarations, OutlineEntry, i);
        if (entry->is_kernel && entry->body && entry->function)
            g_ptr_array_add(outline->kernels, entry);
    }
}

void outline_clear(Outline *outline)
{
    g_ptr_array_unref(outline->kernels);
    g_array_unref(outline->members);
    g_array_unref(outline->declarations);
    g_ptr_array_unref(outline->code);
}

gboolean outline_is_qualified(const OutlineEntry *entry)
{
    return entry->function && entry->parameters > entry->first + 2 &&
           is_symbol(entry->function - 1, ":~");
}

const OutlineEntry *outline_declaration_on(const Outline *outline, guint line)
{
    for (guint i = outline->declarations->len; i-- > 0;) {
        const OutlineEntry *found = &g_array_index(outline->declarations, OutlineEntry, i);
        for (guint at = found->first; at < found->end; at++)
            if (outline_token(outline, at)->line == line)
                return found;
    }
    return NULL;
}

const OutlineEntry *outline_definition(const Outline *outline, const char *name)
{
    for (guint i = 0; name && i < outline->declarations->len; i++) {
        const OutlineEntry *found = &g_array_index(outline->declarations, OutlineEntry, i);
        if (found->body && found->function && source_token_is(found->function, name))
            return found;
    }
    return NULL;
}
