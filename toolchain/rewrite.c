#include "toolchain/rewrite.h"

#include "simt/ptx/ptx.h"
#include "toolchain/headers.h"

#include <string.h>

/* Where `pattern` matches, `count` of its tokens from the `first` give way to `text`. The first
 * match wins, so a row that replaces nothing makes an exception to a later one. */
static const struct {
    const char *pattern;
    guint first, count;
    const char *text;
} replacements[] = {
    /* Device code has no exceptions. Throwing one that nothing catches just ends the launcher. */
    { "throw ;", 0, 0, "" },
    { "throw ( )", 0, 0, "" },
    { "throw", 0, 1, "__wt_throw() =" },
    /* nvcc takes these, as its host compiler does. */
    { "register", 0, 1, "" },
    { "__asm__", 0, 1, "asm" },
    { "__asm", 0, 1, "asm" },
    { "__extension__", 0, 1, "" },
    { "__inline", 0, 1, "inline" },
    { "= ( NAME ) {", 1, 3, NULL }, /* a compound literal keeps only its type */
    { "typeof (", 0, 1, "__wt_typeof" },
    { "__typeof__ (", 0, 1, "__wt_typeof" },
};

static const char *const paths[] = {
    [SIDE_NONE] = COMPILE_FILE_NAME,
    [SIDE_HOST] = "host/" COMPILE_FILE_NAME,
    [SIDE_DEVICE] = "device/" COMPILE_FILE_NAME,
    [SIDE_BOTH] = "both/" COMPILE_FILE_NAME,
};

gboolean rewrite_read_path(const char *path, Side *side)
{
    for (*side = SIDE_BOTH; *side > SIDE_NONE; --*side)
        if (g_str_has_prefix(path + (*path == '/'), paths[*side]))
            return TRUE;
    return g_str_has_prefix(path + (*path == '/'), paths[SIDE_NONE]);
}

typedef struct {
    const GArray *tokens;
    const GByteArray *sides;
    gboolean with_notes;
    GString *out;
    GPtrArray *includes;
    guint line; /* that the compiler will take the next character to be on; 0 if unknown */
    Side side;
} SourceWriter;

static const SourceToken *token_at(const SourceWriter *writer, guint index)
{
    return &g_array_index(writer->tokens, SourceToken, index);
}

static void move_to(SourceWriter *writer, guint line, Side side)
{
    enum { MAX_BLANK_LINES = 50 };
    if (!writer->line || line < writer->line || line > writer->line + MAX_BLANK_LINES ||
        side != writer->side)
        g_string_append_printf(writer->out, "\n#line %u \"%s\"\n", line, paths[side]);
    else
        for (; writer->line < line; writer->line++)
            g_string_append_c(writer->out, '\n');
    writer->line = line;
    writer->side = side;
}

static void append_token(GString *out, const SourceToken *token)
{
    if (!token->is_joined || token->is_apart)
        g_string_append_c(out, ' ');
    g_string_append_len(out, token->text, token->length);
}

static void write_token(SourceWriter *writer, guint index)
{
    const SourceToken *token = token_at(writer, index);
    move_to(writer, token->line, writer->sides->data[index]);
    append_token(writer->out, token);
    writer->line = memchr(token->text, '\n', token->length) ? 0 : writer->line;
}

static void include(SourceWriter *writer, const char *name)
{
    if (g_ptr_array_find_with_equal_func(writer->includes, name, g_str_equal, NULL))
        return;
    g_string_append_printf(writer->out, "#include \"%s\"\n", name);
    g_ptr_array_add(writer->includes, g_strdup(name));
}

/* All of CUB takes many seconds to compile, and most of it is for the host. */
static void include_parts_of_cub(SourceWriter *writer)
{
    for (guint i = 0; i < writer->tokens->len; i++) {
        const char *header =
            token_at(writer, i)->in_directive ? NULL : headers_cub_part(token_at(writer, i));
        if (header)
            include(writer, header);
    }
}

/* Returns how many tokens it has. */
static guint write_directive(SourceWriter *writer, guint index)
{
    const SourceToken *hash = token_at(writer, index);
    const SourceToken *end = source_directive_end(hash, token_at(writer, writer->tokens->len));
    g_autofree char *name =
        source_tokens_match(hash, end, "# include ANY") ? header_name(hash[2].text) : NULL;
    writer->line = 0;
    move_to(writer, hash->line, writer->side);
    if (name && g_str_equal(name, HEADERS_ALL_OF_CUB))
        include_parts_of_cub(writer);
    else if (name)
        include(writer, name);
    for (const SourceToken *token = hash; !name && token < end; token++)
        append_token(writer->out, token);
    writer->line = 0;
    return end - hash;
}

/* Returns how many tokens it has dealt with. */
static guint write_code(SourceWriter *writer, guint index)
{
    const SourceToken *token = token_at(writer, index);
    for (gsize i = 0; i < G_N_ELEMENTS(replacements); i++) {
        const guint first = replacements[i].first, count = replacements[i].count;
        if (*replacements[i].pattern != *token->text ||
            !source_tokens_match(token, token_at(writer, writer->tokens->len),
                                 replacements[i].pattern))
            continue;
        if (count == 0)
            break;
        for (guint k = 0; k < first; k++)
            write_token(writer, index + k);
        move_to(writer, token[first].line, writer->sides->data[index]);
        if (replacements[i].text)
            g_string_append_printf(writer->out, " %s ", replacements[i].text);
        else
            write_token(writer, index + first + 1);
        return first + count;
    }
    write_token(writer, index);
    return 1;
}

/* Adds a pointer for each array in `__shared__ float a[N][N], b[N];`.
 * NVRTC's DWARF leaves out a function's shared arrays, but gives the type of a pointer to one. */
static void append_shapes(GString *out, const SourceToken *shared, const SourceToken *semicolon)
{
    int depth = 0;
    for (const SourceToken *token = shared + 1; token < semicolon; token++) {
        if (depth == 0 && token->kind == SOURCE_NAME && source_token_is(token + 1, "["))
            g_string_append_printf(out, " [[maybe_unused]] decltype(%.*s) *%s%.*s;",
                                   (int)token->length, token->text, PTX_SHAPE_PREFIX,
                                   (int)token->length, token->text);
        depth += source_token_among(token, "( [ {") - source_token_among(token, ") ] }");
    }
}

/* Adds what follows the token at `index`, whose statement began at `start`. */
static void write_notes(SourceWriter *writer, guint start, guint index)
{
    const SourceToken *token = token_at(writer, index), *shared = NULL;
    const gboolean starts_host_function =
        writer->sides->data[index] == SIDE_HOST && writer->sides->data[index + 1] == SIDE_NONE;
    if (starts_host_function && source_token_is(token, "constexpr"))
        g_string_append(writer->out, " __WT_HOST_ONLY ");
    if (!source_token_is(token, ";") || !writer->sides->data[index])
        return;
    for (const SourceToken *word = token_at(writer, start); word < token; word++) {
        if (source_token_is(word, "extern"))
            return;
        shared = source_token_is(word, "__shared__") ? word : shared;
    }
    if (shared)
        append_shapes(writer->out, shared, token);
}

static void write_tokens(SourceWriter *writer)
{
    for (guint index = 0, start = 0; index < writer->tokens->len;) {
        const SourceToken *token = token_at(writer, index);
        const guint count = (token->starts_directive ? write_directive : write_code)(writer, index);
        if (writer->with_notes)
            write_notes(writer, start, index);
        index += count;
        start = token->starts_directive || source_token_among(token, "; { }") ? index : start;
    }
    g_string_append_c(writer->out, '\n');
}

static const struct {
    const char *option, *words;
} switches[] = {
    { "-D__WT_USES_MATH",
      "fma ldexp atan2 cbrt ceil copysign cos exp exp2 fabs floor fmax fmin fmod hypot "
      "log log10 log2 pow round sin sqrt tan tanh trunc" },
    { "-D__WT_USES_DEVICE_QUERIES",
      "cudaDeviceProp cudaGetDeviceProperties cudaDeviceGetAttribute "
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxPotentialBlockSize" },
    { "-D__WT_USES_STD", "std" },
    { "-D__WT_USES_STREAMS",
      "cout cerr clog string to_string runtime_error invalid_argument logic_error out_of_range" },
    { "-D__WT_USES_TIME", "chrono gettimeofday clock_gettime CLOCKS_PER_SEC" },
    { "-D__WT_USES_NVTX", "nvtxRangePush nvtxRangePushA nvtxRangePop nvtxRangeStart "
                          "nvtxRangeStartA nvtxMark nvtxMarkA nvtx3 NVTX3_FUNC_RANGE" },
};

static void add_options(const GArray *tokens, const GPtrArray *includes, GPtrArray *options)
{
    for (gsize part = 0; part < G_N_ELEMENTS(switches); part++)
        if (source_tokens_hold(tokens, switches[part].words))
            g_ptr_array_add(options, g_strdup(switches[part].option));
    if (g_ptr_array_find_with_equal_func((GPtrArray *)includes, "vector", g_str_equal, NULL) ||
        source_tokens_find(tokens, "std : : vector <"))
        g_ptr_array_add(options, g_strdup("-D__WT_USES_VECTOR"));
    if (source_tokens_find(tokens, "long long uint64_t") ||
        source_tokens_find(tokens, "long long int64_t"))
        g_ptr_array_add(options, g_strdup("-D__WT_INT64_IS_LONG_LONG"));
    /* nvcc's C++17 takes designated initialisers and lambda templates; NVRTC's does not. */
    const gboolean is_newer =
        source_tokens_find(tokens, "{ . NAME") || source_tokens_find(tokens, "] < NAME NAME") ||
        source_tokens_find(tokens, "> concept NAME") || source_tokens_find(tokens, "> requires") ||
        source_tokens_hold(tokens, "consteval constinit");
    g_ptr_array_add(options, g_strdup(is_newer ? "-std=c++20" : "-std=c++17"));
}

/* Whether the statement that starts at `name` changes an element or a member of it. */
static gboolean is_assigned(const SourceToken *name, const SourceToken *end)
{
    const SourceToken *next = name + 1;
    for (int depth = 0; next < end && !source_token_among(next, "; { }"); next++) {
        depth += source_token_is(next, "[") - source_token_is(next, "]");
        if (depth == 0 && !source_token_among(next, "] .") && !source_token_is(next - 1, "."))
            break;
    }
    next += next < end && source_token_among(next, "+ - * / % & | ^");
    return next < end &&
           (source_token_among(next, "+ -")
                ? next->text[0] == next[-1].text[0]
                : source_token_is(next, "=") && !source_tokens_match(next, end, "= ="));
}

/* Under nvcc, host code may assign to a part of its own copy of a __constant__ variable, though not
 * to the whole. Device code may not write one at all, so such a variable is compiled as a
 * __device__ one. */
static void demote_assigned_constants(GArray *tokens, const GByteArray *sides)
{
    SourceToken *first = (SourceToken *)(void *)tokens->data, *end = first + tokens->len;
    g_autoptr(GHashTable) assigned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const SourceToken *token = first + 2; token < end; token++) {
        const gboolean is_stepped = source_tokens_match(token - 2, end, "+ +") ||
                                    source_tokens_match(token - 2, end, "- -");
        if (token->kind == SOURCE_NAME && sides->data[token - first] == SIDE_HOST &&
            token + 1 < end && source_token_among(token + 1, "[ .") &&
            (is_stepped ||
             (source_token_among(token - 1, "; { } ) else") && is_assigned(token, end))))
            g_hash_table_add(assigned, source_token_text(token));
    }
    SourceToken *mark = NULL;
    for (SourceToken *token = first; token + 1 < end; token++) {
        mark = source_token_is(token, "__constant__") ? token
               : source_token_among(token, "; {")     ? NULL
                                                      : mark;
        g_autofree char *name =
            mark && source_token_among(token + 1, "[ = , ;") ? source_token_text(token) : NULL;
        if (name && g_hash_table_contains(assigned, name)) {
            mark->text = "__device__";
            mark->length = strlen(mark->text);
        }
    }
}

Rewritten rewrite_unit(const Unit *unit, const bool *is_kept, gboolean with_notes)
{
    g_autoptr(GArray) tokens = source_tokens_new();
    g_autoptr(GByteArray) sides = g_byte_array_new();
    for (guint i = 0; i < unit->tokens->len; i++)
        if (is_kept[i]) {
            g_array_append_val(tokens, g_array_index(unit->tokens, SourceToken, i));
            g_byte_array_append(sides, &unit->sides[i], 1);
        }
    g_byte_array_append(sides, &(guint8){ SIDE_NONE }, 1);
    if (source_tokens_hold(tokens, "__constant__"))
        demote_assigned_constants(tokens, sides);
    SourceWriter writer = { .tokens = tokens,
                            .sides = sides,
                            .with_notes = with_notes,
                            .out = g_string_new(NULL),
                            .includes = g_ptr_array_new_with_free_func(g_free) };
    write_tokens(&writer);
    const Rewritten rewritten = { g_string_free(writer.out, FALSE),
                                  g_ptr_array_new_with_free_func(g_free), writer.includes };
    add_options(tokens, rewritten.includes, rewritten.options);
    return rewritten;
}

void rewritten_clear(Rewritten *rewritten)
{
    g_free(rewritten->text);
    g_ptr_array_unref(rewritten->options);
    g_ptr_array_unref(rewritten->includes);
}
