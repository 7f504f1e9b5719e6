#include "toolchain/preprocess.h"

#include "toolchain/condition.h"
#include "toolchain/headers.h"
#include "toolchain/macros.h"

#include <string.h>

enum { MAX_INCLUDE_DEPTH = 200, MAX_INCLUDES = 250, MAX_ERRORS = 20 };

/* The versions are fixed, so that a file takes the same branches with every toolkit. */
static const char predefined[] =
    "__CUDACC__ __NVCC__ __CUDACC_VER_MAJOR__=13 __CUDACC_VER_MINOR__=0 __CUDACC_VER_BUILD__=88 "
    "CUDART_VERSION=13000 CUDA_VERSION=13000 __CUDA_RUNTIME_H__ __cplusplus=201703L __STDC__ "
    "__STDC_HOSTED__ __GNUC__=12 __GNUG__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 "
    "__VERSION__=\"12.2.0\" __GLIBC__=2 _GNU_SOURCE __linux__ __linux __gnu_linux__ __unix__ "
    "__unix __ELF__ __x86_64__ __x86_64 __amd64__ __LP64__ _LP64 __CHAR_BIT__=8 __SIZEOF_INT__=4 "
    "__SIZEOF_LONG__=8 __SIZEOF_POINTER__=8 __SIZEOF_INT128__=16 __WORDSIZE=64 "
    "__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 "
    "__INT_MAX__=INT_MAX __FLT_MAX__=FLT_MAX __FLT_MIN__=FLT_MIN __FLT_EPSILON__=FLT_EPSILON "
    "__DBL_MAX__=DBL_MAX __DBL_MIN__=DBL_MIN __DBL_EPSILON__=DBL_EPSILON __cpp_constexpr=201603L "
    "__cpp_if_constexpr=201606L __cpp_lambdas=200907L __cpp_fold_expressions=201603L "
    "__cpp_inline_variables=201606L __cpp_variadic_templates=200704L __DATE__=\"today\" "
    "__TIME__=\"now\" __PRETTY_FUNCTION__=__func__ "
    /* The parentheses keep GCC's functions from looking like calls of device code by the host. */
    "__builtin_clz=(__clz) __builtin_clzll=(__clzll) __builtin_ctz(x)=((__ffs)(x)-1) "
    "__builtin_ffs=(__ffs) __builtin_popcount=(__popc) __builtin_popcountll=(__popcll)";

/* Macros that a program may test for, and that are not ours to expand. */
#define SYSTEM_MACROS                                                                          \
    "__host__ __device__ __global__ __shared__ __constant__ __managed__ __forceinline__ "      \
    "__launch_bounds__ __align__ __grid_constant__ NULL assert __FILE__ __LINE__ __COUNTER__ " \
    "__has_include __has_attribute __has_cpp_attribute __has_builtin"

/* The learner's macros that may be meant to configure a header, and so are passed on to NVRTC. */
static const char *const configuring_prefixes[] = { "__CUDA_NO_",  "_CG_",     "CUB_",  "CCCL_",
                                                    "LIBCUDACXX_", "CUDA_NO_", "NDEBUG" };

typedef struct {
    const SourceToken *at, *end;
    const char *name;
    guint conditionals; /* how many were open when it was entered */
} OpenFile;

typedef struct {
    guint line;
    gboolean is_active, was_taken, has_else;
} Conditional;

typedef struct {
    const CudaSource *source;
    Preprocessed result;
    GStringChunk *strings;
    Macros *macros;
    GArray *files;        /* OpenFile, the innermost last */
    GArray *conditionals; /* likewise */
    GHashTable *once;     /* the names of the files that have #pragma once */
    guint counter, errors;
} Preprocessor;

static OpenFile *current_file(const Preprocessor *pre)
{
    return &g_array_index(pre->files, OpenFile, pre->files->len - 1);
}

static Conditional *current_conditional(const Preprocessor *pre)
{
    const guint count = pre->conditionals->len;
    return count ? &g_array_index(pre->conditionals, Conditional, count - 1) : NULL;
}

static gboolean is_skipping(const Preprocessor *pre)
{
    return current_conditional(pre) && !current_conditional(pre)->is_active;
}

static GArray *lex(Preprocessor *pre, const char *text, guint line)
{
    GArray *tokens = source_tokens(g_string_chunk_insert(pre->strings, text));
    for (guint i = 0; i < tokens->len; i++)
        g_array_index(tokens, SourceToken, i).line = line;
    return tokens;
}

static G_GNUC_PRINTF(3, 4) void emit(Preprocessor *pre, guint line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GArray) tokens = lex(pre, text, line);
    g_array_append_vals(pre->result.tokens, tokens->data, tokens->len);
}

static void fail(guint line, const char *message, gpointer data)
{
    Preprocessor *pre = data;
    if (pre->errors++ < MAX_ERRORS)
        emit(pre, line, "#error " PREPROCESS_ERROR_PREFIX "%s", message);
}

static char *built_in(const SourceToken *name, gpointer data)
{
    Preprocessor *pre = data;
    if (*name->text != '_' || !source_token_among(name, "__LINE__ __FILE__ __COUNTER__"))
        return NULL;
    guint line = name->line;
    const GatheredFile *file = gather_place(pre->source->files, &line);
    g_autofree char *escaped = g_strescape(*file->name ? file->name : COMPILE_FILE_NAME, NULL);
    if (source_token_is(name, "__FILE__"))
        return g_strdup_printf("\"%s\"", escaped);
    return g_strdup_printf("%u", source_token_is(name, "__LINE__") ? line : pre->counter++);
}

/* The index of the last file with this name, or -1. */
static int find_file(const Preprocessor *pre, const char *name)
{
    const GArray *files = pre->source->files;
    for (guint i = files->len; i-- > 1;)
        if (g_strcmp0(g_array_index(files, GatheredFile, i).name, name) == 0)
            return (int)i;
    return -1;
}

/* The index of the lab's or the learner's own file that an #include names, or -1. */
static int find_own_file(const Preprocessor *pre, const char *name, gboolean is_quoted)
{
    if (!header_may_be_own(name, is_quoted))
        return -1;
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *supplied = g_strconcat(GATHER_SUPPLIED, base, NULL);
    const char *const includers[] = { current_file(pre)->name, "" };
    int found = find_file(pre, supplied);
    for (gsize k = 0; k < G_N_ELEMENTS(includers) && found < 0; k++) {
        g_autofree char *path = gather_resolve(includers[k], name);
        found = find_file(pre, path);
    }
    return found;
}

static void enter_file(Preprocessor *pre, guint index)
{
    const GArray *tokens = pre->source->file_tokens->pdata[index];
    const char *name = g_array_index(pre->source->files, GatheredFile, index).name;
    if (tokens->len == 0 || g_hash_table_contains(pre->once, name))
        return;
    const SourceToken *first = &g_array_index(tokens, SourceToken, 0);
    const OpenFile file = { first, first + tokens->len, name, pre->conditionals->len };
    g_array_append_val(pre->files, file);
    macros_spend(pre->macros, tokens->len);
}

static GArray *expand(Preprocessor *pre, const SourceToken *first, const SourceToken *end)
{
    g_autoptr(GArray) tokens = source_tokens_new();
    GArray *expanded = source_tokens_new();
    macros_expand(pre->macros, g_array_append_vals(tokens, first, end - first), expanded);
    return expanded;
}

static void obey_include(Preprocessor *pre, const SourceToken *word, const SourceToken *end)
{
    g_autoptr(GString) spelling = g_string_new(NULL);
    if (word + 1 < end && word[1].kind == SOURCE_NAME) {
        g_autoptr(GArray) expanded = expand(pre, word + 1, end);
        for (guint i = 0; i < expanded->len; i++)
            g_string_append_len(spelling, g_array_index(expanded, SourceToken, i).text,
                                g_array_index(expanded, SourceToken, i).length);
    }
    const char *text = spelling->len || word + 1 == end ? spelling->str : word[1].text;
    g_autofree char *name = header_name(text);
    const int own = name ? find_own_file(pre, name, *text == '"') : -1;
    if (!name) {
        fail(word->line, "#include needs a name in quotes or in <>", pre);
    } else if (pre->files->len > MAX_INCLUDE_DEPTH) {
        fail(word->line, "this file includes itself without end; it may need #pragma once", pre);
        g_array_set_size(pre->files, 1);
    } else if (own >= 0) {
        enter_file(pre, own);
    } else if (!g_ptr_array_find_with_equal_func(pre->result.includes, name, g_str_equal, NULL)) {
        emit(pre, word->line, "#include \"%s\"", name);
        g_ptr_array_add(pre->result.includes, g_steal_pointer(&name));
        pre->result.is_too_large |= pre->result.includes->len > MAX_INCLUDES;
    }
}

static gboolean is_defined(Preprocessor *pre, const SourceToken *name)
{
    return macros_has(pre->macros, name) || source_token_among(name, SYSTEM_MACROS);
}

/* `defined X`, `defined(X)` or `__has_...(X)` at `at`, as 0 or 1. Returns what follows it; `at`
 * itself if it is none of them. */
static const SourceToken *answer_query(Preprocessor *pre, const SourceToken *at,
                                       const SourceToken *end, gboolean *answer)
{
    const gboolean is_bare = source_tokens_match(at, end, "defined NAME");
    if (is_bare || source_tokens_match(at, end, "defined ( NAME )")) {
        *answer = is_defined(pre, at + (is_bare ? 1 : 2));
        return at + (is_bare ? 2 : 4);
    }
    if (!g_str_has_prefix(at->text, "__has_") || !source_tokens_match(at, end, "NAME ( ANY ANY") ||
        macros_has(pre->macros, at))
        return at;
    g_autofree char *name = source_token_is(at, "__has_include") ? header_name(at[2].text) : NULL;
    *answer = name && (find_own_file(pre, name, *at[2].text == '"') >= 0 ||
                       header_kind(name) == HEADER_STANDARD || header_kind(name) == HEADER_TOOLKIT);
    while (at + 1 < end && !source_token_is(at, ")"))
        at++;
    return at + 1;
}

static GArray *answer_queries(Preprocessor *pre, const SourceToken *at, const SourceToken *end)
{
    GArray *tokens = source_tokens_new();
    while (at < end) {
        gboolean answer = FALSE;
        const SourceToken *next = answer_query(pre, at, end, &answer);
        const SourceToken digit = { .kind = SOURCE_NUMBER,
                                    .text = answer ? "1" : "0",
                                    .length = 1 };
        g_array_append_vals(tokens, next == at ? at : &digit, 1);
        at = MAX(next, at + 1);
    }
    return tokens;
}

static gboolean test_condition(Preprocessor *pre, const SourceToken *word, const SourceToken *end)
{
    if (source_token_among(word, "ifdef ifndef") && source_tokens_match(word + 1, end, "NAME"))
        return is_defined(pre, word + 1) == source_token_is(word, "ifdef");
    g_autoptr(GArray) asked = answer_queries(pre, word + 1, end);
    g_autoptr(GArray) expanded = source_tokens_new();
    macros_expand(pre->macros, asked, expanded);
    const SourceToken *first = expanded->len ? &g_array_index(expanded, SourceToken, 0) : end;
    g_autoptr(GArray) tokens = answer_queries(pre, first, first + expanded->len);
    gboolean is_true = FALSE;
    if (!condition_evaluate(tokens, &is_true))
        fail(word->line, "this condition is not an expression of whole numbers and macros", pre);
    return is_true;
}

static void obey_conditional(Preprocessor *pre, const SourceToken *word, const SourceToken *end)
{
    if (source_token_among(word, "if ifdef ifndef")) {
        const Conditional opened = { .line = word->line, .was_taken = is_skipping(pre) };
        g_array_append_val(pre->conditionals, opened);
    } else if (pre->conditionals->len == current_file(pre)->conditionals) {
        fail(word->line, "there is no #if for this directive", pre);
        return;
    }
    Conditional *top = current_conditional(pre);
    if (source_token_is(word, "endif")) {
        g_array_set_size(pre->conditionals, pre->conditionals->len - 1);
        return;
    }
    if (top->has_else)
        fail(word->line, "only #endif can follow #else", pre);
    top->has_else = source_token_is(word, "else");
    top->is_active = !top->was_taken && (top->has_else || test_condition(pre, word, end));
    top->was_taken |= top->is_active;
}

static gboolean configures_headers(const SourceToken *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(configuring_prefixes); i++)
        if (g_str_has_prefix(name->text, configuring_prefixes[i]))
            return TRUE;
    return FALSE;
}

/* Returns whether NVRTC must see the directive too. */
static gboolean obey_definition(Preprocessor *pre, const SourceToken *word, const SourceToken *end)
{
    if (!source_tokens_match(word + 1, end, "NAME"))
        return TRUE;
    if (source_token_is(word, "undef"))
        macros_undefine(pre->macros, word + 1);
    else
        macros_define(pre->macros, word + 1, end);
    return configures_headers(word + 1) ||
           (source_token_is(word, "undef") && word[1].text[0] != '_');
}

/* Findings go by the lines of the file as it is, so #line is ignored. */
static void obey(Preprocessor *pre, const SourceToken *hash, const SourceToken *end)
{
    const SourceToken *word = hash + 1;
    if (word == end)
        return;
    if (source_token_among(word, "if ifdef ifndef elif else endif"))
        obey_conditional(pre, word, end);
    else if (is_skipping(pre) || word->kind == SOURCE_NUMBER ||
             source_token_among(word, "line ident warning"))
        return;
    else if (source_token_is(word, "include"))
        obey_include(pre, word, end);
    else if (source_tokens_match(word, end, "pragma once"))
        g_hash_table_add(pre->once, (gpointer)current_file(pre)->name);
    else if (!source_token_among(word, "define undef") || obey_definition(pre, word, end))
        g_array_append_vals(pre->result.tokens, hash, end - hash);
}

static void leave_file(Preprocessor *pre)
{
    const guint outer = current_file(pre)->conditionals;
    if (pre->conditionals->len > outer)
        fail(current_conditional(pre)->line, "this #if has no #endif", pre);
    g_array_set_size(pre->conditionals, MIN(outer, pre->conditionals->len));
    g_array_set_size(pre->files, pre->files->len - 1);
}

static gboolean read_token(SourceToken *token, gpointer data)
{
    Preprocessor *pre = data;
    while (pre->files->len > 0 && !pre->result.is_too_large && macros_spend(pre->macros, 0)) {
        OpenFile *file = current_file(pre);
        const SourceToken *first = file->at;
        if (first == file->end) {
            leave_file(pre);
        } else if (first->starts_directive) {
            file->at = source_directive_end(first, file->end);
            obey(pre, first, file->at);
        } else if (file->at++, !is_skipping(pre)) {
            *token = *first;
            return TRUE;
        }
    }
    return FALSE;
}

/* Obeys the directives of a text, and drops its other tokens. */
static void obey_text(Preprocessor *pre, const char *text)
{
    g_autoptr(GArray) tokens = lex(pre, text, 1);
    const SourceToken *first = &g_array_index(tokens, SourceToken, 0);
    g_array_append_vals(pre->files, &(OpenFile){ first, first + tokens->len, "", 0 }, 1);
    for (SourceToken token; read_token(&token, pre);)
        continue;
}

static void append_define(GString *text, const char *define)
{
    g_auto(GStrv) sides = g_strsplit(define, "=", 2);
    g_string_append_printf(text, "\n#define %s %s", sides[0] ? sides[0] : "",
                           sides[0] && sides[1] ? sides[1] : "1");
}

/* The macros of our C library are known here too, so that #if can test them. */
static void predefine(Preprocessor *pre, guint arch, const char *const *defines)
{
    obey_text(pre, headers_c_library());
    g_array_set_size(pre->result.tokens, 0);
    g_hash_table_remove_all(pre->once);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) ours = g_strsplit(predefined, " ", -1);
    for (char **define = ours; *define; define++)
        append_define(text, *define);
    if (arch)
        g_string_append_printf(text, "\n#define __CUDA_ARCH__ %u0", arch);
    for (; defines && *defines; defines++)
        append_define(text, *defines);
    obey_text(pre, text->str);
}

/* nvcc has FLT_MAX and its kin only with <float.h>, so a file may declare them itself. */
static void yield_to_declarations(Preprocessor *pre)
{
    const GArray *tokens = pre->source->tokens;
    for (guint i = 1; i < tokens->len; i++) {
        const SourceToken *name = &g_array_index(tokens, SourceToken, i);
        if ((g_str_has_prefix(name->text, "FLT_") || g_str_has_prefix(name->text, "DBL_")) &&
            !name->in_directive && source_token_among(name - 1, "float double") &&
            macros_has(pre->macros, name)) {
            macros_undefine(pre->macros, name);
            emit(pre, 1, "#undef %.*s", (int)name->length, name->text);
        }
    }
}

/* _Pragma("text") becomes the directive, which may stand between declarations. */
static void spell_out_pragmas(Preprocessor *pre)
{
    g_autoptr(GArray) tokens = pre->result.tokens;
    pre->result.tokens = source_tokens_new();
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (source_tokens_match(token, token + (tokens->len - i), "_Pragma ( ANY )") &&
            *token[2].text == '"' && token[2].length > 1 && !token->in_directive) {
            g_autofree char *inside = g_strndup(token[2].text + 1, token[2].length - 2);
            g_autofree char *plain = g_strcompress(inside);
            emit(pre, token->line, "#pragma %s", g_strdelimit(plain, "\n", ' '));
            i += 3;
        } else {
            g_array_append_vals(pre->result.tokens, token, 1);
        }
    }
}

Preprocessed preprocess(const CudaSource *source, guint arch, const char *const *defines,
                        GStringChunk *strings)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(OpenFile));
    g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(Conditional));
    g_autoptr(GHashTable) once = g_hash_table_new(g_str_hash, g_str_equal);
    Preprocessor pre = {
        .source = source,
        .result = { .tokens = source_tokens_new(),
                    .includes = g_ptr_array_new_with_free_func(g_free) },
        .strings = strings,
        .files = files,
        .conditionals = conditionals,
        .once = once,
    };
    pre.macros = macros_new(&(MacroHooks){ read_token, built_in, fail, &pre }, strings);
    predefine(&pre, arch, defines);
    yield_to_declarations(&pre);
    const int epilogue = find_file(&pre, GATHER_EPILOGUE);
    if (epilogue >= 0) /* the file entered last is read first */
        enter_file(&pre, (guint)epilogue);
    enter_file(&pre, 0);
    macros_expand(pre.macros, NULL, pre.result.tokens);
    if (source->unclosed_comment)
        fail(source->unclosed_comment, "a comment that starts here or below is never closed", &pre);
    spell_out_pragmas(&pre);
    pre.result.is_too_large |= !macros_spend(pre.macros, 0);
    macros_free(pre.macros);
    return pre.result;
}

void preprocessed_clear(Preprocessed *preprocessed)
{
    g_clear_pointer(&preprocessed->tokens, g_array_unref);
    g_clear_pointer(&preprocessed->includes, g_ptr_array_unref);
}
