#include "toolchain/unsupported.h"

#include "base/tokens.h"
#include "toolchain/headers.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>

/* What `using namespace std` may have been meant to bring in, and the C library's types and macros.
 * Its functions are looked up in the library itself. */
static const char library_names[] =
    "accumulate atomic begin bitset complex conditional copy copy_n decay decay_t declval "
    "default_random_engine deque distance end exception fill_n find for_each fstream function gcd "
    "generate get ifstream index_sequence inner_product integer_sequence iota is_arithmetic "
    "is_integral is_integral_v istream lcm list make_index_sequence make_pair make_shared "
    "make_tuple make_unique map max_element min_element mt19937 multimap mutex "
    "normal_distribution ofstream optional ostream ostringstream pair partial_sum queue "
    "random_device remove_cv remove_reference reverse set shared_ptr sort span stack stoi "
    "string_view stringstream thread tie transform tuple uniform_int_distribution "
    "uniform_real_distribution unique_ptr unordered_map unordered_set vector cin RAND_MAX EOF "
    "errno time_t timespec timeval off_t va_list va_start va_end va_arg u_char u_int u_long "
    "u_int8_t u_int16_t u_int32_t u_int64_t float_t double_t max_align_t";

#define NVIDIA_LIBRARIES "@(cublas|curand|cudnn|cusparse|cusolver|cufft|nccl)"
#define CONTAINERS "vector map pair tuple unordered_map function unique_ptr shared_ptr"

static const char *const library_prefixes[] = {
    "__builtin_", "__int128", "__float128", "_Float", "int_fast", "int_least", "uint_fast",
    "uint_least", "FLT_",     "DBL_",       "PRI",    "M_",       "nvtx",      "__cluster",
};

/* Words in messages about what the host allows and a device does not, or about our headers. */
static const char *const limits_of_device_code[] = {
    "device code",
    "device-side",
    "dynamic initialization",
    "Dynamic initialization",
    "host function",
    "host variable",
    "__host__",
    "std::",
    "namespace \"std",
    "__wt_",
    "in <wt_",
    " of wt_",
    "C++20 feature",
    "function-scope static",
    "ellipsis",
    "long double",
};

static const char *const limits_of_architecture[] = {
    "requires .target",
    "not supported on .target",
    "GPU architecture",
    "requires PTX ISA",
};

static gboolean holds_any(const char *message, const char *const *phrases, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (strstr(message, phrases[i]))
            return TRUE;
    return FALSE;
}

char *unsupported_missing_name(const char *message)
{
    if (g_str_has_suffix(message, " is not a template"))
        return g_strndup(message, strcspn(message, " "));
    const char *closing = strrchr(message, '"');
    if (!closing || (!strstr(message, "\" is undefined") && !strstr(message, " has no member \"") &&
                     !strstr(message, " scope has no \"")))
        return NULL;
    const char *opening = memrchr(message, '"', closing - message);
    return opening ? g_strndup(opening + 1, closing - opening - 1) : NULL;
}

static gboolean header_has_word(const Toolkit *toolkit, const char *header, const char *word)
{
    g_autofree char *text = toolkit_read_header(toolkit, header);
    const gsize length = strlen(word);
    for (const char *p = text; p && (p = strstr(p, word)); p++)
        if (p > text && strchr(" *", p[-1]) && strchr("(; \n,", p[length]))
            return TRUE;
    return FALSE;
}

/* Whether the toolkit declares the name. That tells a real call which we lack, as cudaGraphLaunch,
 * from a misspelling, as cudaMemcopy. */
static gboolean is_cuda_name(const char *name)
{
    static const char *const headers[] = {
        "cuda_runtime_api.h", "cuda_runtime.h",  "cuda_device_runtime_api.h", "cuda.h",
        "crt/sm_90_rt.h",     "crt/sm_100_rt.h",
    };
    if (g_ascii_strncasecmp(name, "cu", 2) != 0 && !g_str_has_prefix(name, "__"))
        return FALSE;
    if (strlen(name) < strlen("cuInit") ||
        strspn(name, "abcdefghijklmnopqrstuvwxyz") == strlen(name))
        return FALSE;
    g_autoptr(Toolkit) toolkit = toolkit_find(NULL);
    for (gsize i = 0; toolkit && i < G_N_ELEMENTS(headers); i++)
        if (header_has_word(toolkit, headers[i], name))
            return TRUE;
    return FALSE;
}

static gboolean is_library_name(const char *name)
{
    const SourceToken token = { .text = name, .length = strlen(name) };
    for (gsize i = 0; i < G_N_ELEMENTS(library_prefixes); i++)
        if (g_str_has_prefix(name, library_prefixes[i]))
            return TRUE;
    /* These are in the C library, but far likelier to be a variable that was never declared. */
    if (source_token_among(&token, "index step stride y0 y1 j0 j1 gamma link read write size"))
        return FALSE;
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    const gboolean is_c_function = libc && dlsym(libc, name);
    if (libc)
        dlclose(libc);
    return is_c_function || source_token_among(&token, library_names) || is_cuda_name(name);
}

/* An included header, not given to the compiler, that may declare the name. NVIDIA's libraries
 * prefix theirs, and bring in the 16-bit types; any other header could declare anything. */
static const char *header_that_may_declare(const GPtrArray *includes, const char *name)
{
    const gboolean is_prefixed = fnmatch("@(" NVIDIA_LIBRARIES "*|cub|thrust|*half*|*bfloat*)",
                                         name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    for (guint i = 0; i < includes->len; i++) {
        const char *header = includes->pdata[i];
        const gboolean is_nvidias =
            fnmatch("@(" NVIDIA_LIBRARIES "|cub/|thrust/)*", header, FNM_EXTMATCH) == 0;
        if (header_kind(header) == HEADER_FOREIGN && (!is_nvidias || is_prefixed))
            return header;
    }
    return NULL;
}

/* `float row[n];` in a launcher, which host compilers take. */
static gboolean is_variable_length_array(const CompileDiagnostic *error, const Outline *outline)
{
    const OutlineEntry *around = outline_declaration_on(outline, error->line);
    if (!around || around->is_for_device || !strstr(error->message, "must have a constant value"))
        return FALSE;
    for (guint i = around->first + 2; i < around->end; i++) {
        const SourceToken *token = outline_token(outline, around, i);
        if (token->line == error->line && source_token_is(token, "[") &&
            outline_token(outline, around, i - 1)->kind == SOURCE_NAME &&
            outline_token(outline, around, i - 2)->kind == SOURCE_NAME)
            return TRUE;
    }
    return FALSE;
}

#define OUR_LIMITS                                                                                 \
    "nvcc may take this, but warptutor compiles solve as device code, with only the common parts " \
    "of the C, C++ and CUDA runtime libraries; main may use anything"

static char *explain_name(const char *name, const Outline *outline)
{
    if (g_str_equal(name, "std") || is_library_name(name))
        return g_strdup(OUR_LIMITS);
    const char *header = header_that_may_declare(outline->includes, name);
    if (!header)
        return NULL;
    return g_strdup_printf("a file is compiled alone, without <%s>; if this comes from there, keep "
                           "it out of solve and the kernels",
                           header);
}

/* The error for an unknown namespace does not name it, so each one on the line is tried. */
static char *explain_unknown_scope(guint line, const Outline *outline)
{
    enum { MAX_TRIES = 8 };
    char *reason = NULL;
    for (guint i = 1, tries = 0; !reason && tries < MAX_TRIES && i < outline->code->len; i++) {
        const SourceToken *token = outline->code->pdata[i], *before = outline->code->pdata[i - 1];
        if (token->line != line || token->kind != SOURCE_NAME ||
            (!g_str_has_prefix(token->text + token->length, "::") &&
             !source_token_is(before, "namespace")))
            continue;
        g_autofree char *name = source_token_text(token);
        reason = explain_name(name, outline);
        tries++;
    }
    return reason;
}

/* A type that is missing from a declaration gives errors that do not name it. */
static gboolean line_has_library_type(guint line, const Outline *outline)
{
    for (guint i = 3; i < outline->code->len; i++) {
        const SourceToken *token = outline->code->pdata[i];
        if (token->line != line)
            continue;
        if (source_token_is(outline->code->pdata[i - 3], "std") && token->text[-1] == ':'
                ? source_token_among(token, library_names)
                : token->text[token->length] == '<' && source_token_among(token, CONTAINERS))
            return TRUE;
    }
    return FALSE;
}

/* Whether an extension of GCC's is on a line, or in any macro, whose errors show where it is used.
 */
static gboolean has_extension(guint line, const Outline *outline)
{
    static const char *const patterns[] = {
        "( {",
        "? : NAME",
        "? : (",
        "? : 0",
        "? : 1",
        ", ( NAME ) {",
        "( ( NAME ) {",
        "return ( NAME ) {",
        "NAME NAME [ 0 ] ;",
        "float FLT_MAX",
        "float FLT_MIN",
        "float FLT_EPSILON",
    };
    const GArray *tokens = outline->tokens;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        const SourceToken *end = token + (tokens->len - i);
        if (token->line != line && !token->in_directive)
            continue;
        for (gsize k = 0; k < G_N_ELEMENTS(patterns); k++)
            if (source_tokens_match(token, end, patterns[k]))
                return TRUE;
        if (source_token_is(token, "case") && end - token > 2 &&
            source_tokens_match(token + 2, end, ". . ."))
            return TRUE;
    }
    return FALSE;
}

/* A function of <cmath> that was given an integer, and has no overload for it in wt_math.cuh. */
static gboolean is_ambiguous_mathematics(const char *message)
{
    return g_str_has_prefix(message, "more than one instance") && strstr(message, "(double") &&
           strstr(message, "(declared implicitly)") && !strstr(message, "\"min\"") &&
           !strstr(message, "\"max\"");
}

static char *explain(const CompileDiagnostic *error, const Outline *outline)
{
    const char *message = error->message;
    if (holds_any(message, limits_of_architecture, G_N_ELEMENTS(limits_of_architecture)))
        return g_strdup("this needs a newer GPU architecture than the one it is checked for");
    const gboolean is_header_broken =
        g_str_has_prefix(message, "in <") && !strstr(message, "assert");
    if (is_header_broken || is_variable_length_array(error, outline) ||
        line_has_library_type(error->line, outline) ||
        holds_any(message, limits_of_device_code, G_N_ELEMENTS(limits_of_device_code)))
        return g_strdup(OUR_LIMITS);
    if ((g_str_has_prefix(message, "expected a") || strstr(message, "greater than zero")) &&
        has_extension(error->line, outline))
        return g_strdup(
            "this looks like an extension of GCC's, which nvcc takes and NVRTC does not");
    if (is_ambiguous_mathematics(message))
        return g_strdup("NVRTC has this only for float and for double; cast the arguments");
    if (strstr(message, "namespace name"))
        return explain_unknown_scope(error->line, outline);
    g_autofree char *name = unsupported_missing_name(message);
    return name ? explain_name(name, outline) : NULL;
}

char *unsupported_explain(const GPtrArray *diagnostics, guint line, const Outline *outline)
{
    enum { MAX_TRIES = 4 };
    for (guint i = 0, tries = 0; tries < MAX_TRIES && i < diagnostics->len; i++) {
        const CompileDiagnostic *error = diagnostics->pdata[i];
        if (!error->is_error || error->line != line)
            continue;
        tries++;
        g_autofree char *reason = explain(error, outline);
        if (reason)
            return g_strdup_printf("%s: %s", error->message, reason);
    }
    return NULL;
}
