#include "toolchain/rewrite.h"

#include "simt/ptx/ptx.h"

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
    /* Our cudaLaunchKernel needs the kernel's type to know its parameters. */
    { "cudaLaunchKernel ( ( void * )", 2, 4, "" },
    { "cudaLaunchKernel ( ( const void * )", 2, 5, "" },
    { "cudaLaunchKernel ( reinterpret_cast < void * >", 2, 5, "" },
    { "cudaLaunchKernel ( reinterpret_cast < const void * >", 2, 6, "" },
    /* nvcc takes these, as its host compiler does. */
    { "register", 0, 1, "" },
    { "__asm__", 0, 1, "asm" },
    { "typeof (", 0, 1, "__wt_typeof" },
    { "__typeof__ (", 0, 1, "__wt_typeof" },
};

/* Copies the text up to a token, and passes over the token itself. */
static void omit(GString *out, const char **copied, const SourceToken *token)
{
    g_string_append_len(out, *copied, token->text - *copied);
    *copied = token->text + token->length;
}

/* Returns how many tokens after this one it has dealt with. */
static guint replace(GString *out, const char **copied, const SourceToken *token,
                     const SourceToken *end)
{
    if (source_tokens_match(token, end, "= ( NAME ) {")) { /* a compound literal */
        omit(out, copied, token + 1);
        omit(out, copied, token + 3);
        return 3;
    }
    for (gsize i = 0; token->kind == SOURCE_NAME && i < G_N_ELEMENTS(replacements); i++) {
        if (!source_tokens_match(token, end, replacements[i].pattern))
            continue;
        for (guint k = 0; k < replacements[i].count; k++)
            omit(out, copied, token + replacements[i].first + k);
        g_string_append(out, replacements[i].text);
        return MAX(replacements[i].first + replacements[i].count, 1) - 1;
    }
    return 0;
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

char *rewrite_source(const Trimmed *trimmed, gboolean with_shapes)
{
    const GArray *tokens = trimmed->tokens;
    GString *out = g_string_new(NULL);
    const char *copied = trimmed->text;
    const SourceToken *shared = NULL;
    gboolean is_extern = FALSE;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        i += replace(out, &copied, token, token + (tokens->len - i));
        if (token->in_directive || source_token_among(token, "{ }")) {
            shared = NULL;
        } else if (source_token_is(token, ";")) {
            if (shared && with_shapes && !is_extern) {
                g_string_append_len(out, copied, token->text + 1 - copied);
                append_shapes(out, shared, token);
                copied = token->text + 1;
            }
            shared = NULL;
            is_extern = FALSE;
        } else {
            shared = source_token_is(token, "__shared__") ? token : shared;
            is_extern |= source_token_is(token, "extern");
        }
    }
    return g_string_free(g_string_append(out, copied), FALSE);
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

void rewrite_add_options(const GArray *tokens, GPtrArray *options)
{
    for (gsize part = 0; part < G_N_ELEMENTS(switches); part++)
        if (source_tokens_hold(tokens, switches[part].words))
            g_ptr_array_add(options, g_strdup(switches[part].option));
    if (source_tokens_find(tokens, "< vector >"))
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
