#include "toolchain/unsupported.h"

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

/* Device code has only the C library's functions that NVRTC declares too. */
static gboolean is_library_name(const char *name, Side side)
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
    if (side == SIDE_DEVICE && (is_c_function))
        return FALSE;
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
        const gboolean may_be_cubs = g_str_equal(header, HEADERS_ALL_OF_CUB) &&
                                     g_ascii_isupper(*name) && g_ascii_islower(name[1]);
        if (may_be_cubs || (header_kind(header) == HEADER_FOREIGN && (!is_nvidias || is_prefixed)))
            return header;
    }
    return NULL;
}

/* `float row[n];` in a launcher, which host compilers take. */
static gboolean is_variable_length_array(const CompileDiagnostic *error, const Outline *outline)
{
    const OutlineEntry *around = outline_declaration_on(outline, error->line);
    if (!around || error->side != SIDE_HOST ||
        !strstr(error->message, "must have a constant value"))
        return FALSE;
    for (guint i = around->first + 2; i < around->end; i++) {
        const SourceToken *token = outline_token(outline, i);
        if (token->line == error->line && source_token_is(token, "[") &&
            outline_token(outline, i - 1)->kind == SOURCE_NAME &&
            outline_token(outline, i - 2)->kind == SOURCE_NAME)
            return TRUE;
    }
    return FALSE;
}

#define OUR_LIMITS                                                                                 \
    "nvcc may take this, but warptutor compiles solve as device code, with only the common parts " \
    "of the C, C++ and CUDA runtime libraries; main may use anything"

#define MISSING_HEADER                                                                            \
    "this may need <%s>, of which warptutor has nothing or only a part, and which is not in the " \
    "file's folder; "                                                                             \
    "only main and its helpers can do without it"

static char *explain_name(const char *name, Side side, const Unit *unit)
{
    if (g_str_equal(name, "std") || is_library_name(name, side))
        return g_strdup(OUR_LIMITS);
    const char *header = header_that_may_declare(unit->includes, name);
    if (!header)
        return NULL;
    return g_strdup_printf(MISSING_HEADER, header);
}

/* The error for an unknown namespace does not name it, so each one on the line is tried. */
static char *explain_unknown_scope(guint line, const Unit *unit)
{
    const Outline *outline = &unit->outline;
    enum { MAX_TRIES = 8 };
    char *reason = NULL;
    for (guint i = 1, tries = 0; !reason && tries < MAX_TRIES && i < outline->code->len; i++) {
        const SourceToken *token = outline->code->pdata[i], *before = outline->code->pdata[i - 1];
        if (token->line != line || token->kind != SOURCE_NAME ||
            (!source_token_is(outline_token(outline, i + 1), ":") &&
             !source_token_is(before, "namespace")))
            continue;
        g_autofree char *name = source_token_text(token);
        reason = explain_name(name, SIDE_NONE, unit);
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
        if (source_token_is(outline->code->pdata[i - 3], "std") && source_token_is(token - 1, ":")
                ? source_token_among(token, library_names)
                : source_token_is(outline_token(outline, i + 1), "<") &&
                      source_token_among(token, CONTAINERS))
            return TRUE;
    }
    return FALSE;
}

/* Whether an extension of GCC's is on a line. */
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
    };
    const GArray *tokens = outline->tokens;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        const SourceToken *end = token + (tokens->len - i);
        if (token->line != line)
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

static char *explain(const CompileDiagnostic *error, const Unit *unit)
{
    const Outline *outline = &unit->outline;
    const char *message = error->message;
    if (holds_any(message, limits_of_architecture, G_N_ELEMENTS(limits_of_architecture)))
        return g_strdup("this needs a newer GPU architecture than the one it is checked for");
    g_autofree char *unopened =
        strstr(message, "open source file \"") ? header_name(strchr(message, '"')) : NULL;
    if (unopened && header_kind(unopened) == HEADER_TOOLKIT)
        return g_strdup("the CUDA Toolkit that is installed here lacks this header");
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
        return explain_unknown_scope(error->line, unit);
    g_autofree char *name = unsupported_missing_name(message);
    if (name)
        return explain_name(name, error->side, unit);
    /* A header that we lack may define a macro or a type without which any error can follow. */
    const char *header = header_that_may_declare(unit->includes, "");
    return header ? g_strdup_printf(MISSING_HEADER, header) : NULL;
}

char *unsupported_explain(const GPtrArray *diagnostics, guint line, const Unit *unit)
{
    enum { MAX_TRIES = 4 };
    for (guint i = 0, tries = 0; tries < MAX_TRIES && i < diagnostics->len; i++) {
        const CompileDiagnostic *error = diagnostics->pdata[i];
        if (!error->is_error || error->line != line)
            continue;
        tries++;
        g_autofree char *reason = explain(error, unit);
        if (reason)
            return g_strdup_printf("%s: %s", error->message, reason);
    }
    return NULL;
}
