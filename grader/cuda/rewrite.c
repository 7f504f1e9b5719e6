#include "grader/cuda/rewrite.h"

#include "grader/cuda/lexer.h"
#include "simt/ptx/ptx.h"

/* Device code has no exceptions. Throwing one that nothing catches just ends the launcher. */
static gboolean is_throw_of_value(const SourceToken *token, const SourceToken *end)
{
    return source_token_is(token, "throw") && end - token > 2 && !source_token_is(token + 1, ";") &&
           !(source_token_is(token + 1, "(") && source_token_is(token + 2, ")"));
}

/* The last token of the cast in `cudaLaunchKernel((void *)kernel`, or NULL. Our cudaLaunchKernel
 * needs the kernel's type to know its parameters. */
static const SourceToken *launch_cast_end(const SourceToken *token, const SourceToken *end)
{
    enum { LONGEST = 9 };
    if (!source_token_is(token, "cudaLaunchKernel") || end - token < LONGEST)
        return NULL;
    const SourceToken *at = token + 2 + source_token_is(token + 2, "reinterpret_cast");
    if (!source_token_among(at++, "( <"))
        return NULL;
    at += source_token_is(at, "const");
    const gboolean is_cast = source_token_is(at, "void") && source_token_is(at + 1, "*") &&
                             source_token_among(at + 2, ") >");
    return is_cast ? at + 2 : NULL;
}

/* Adds a pointer for each array in `__shared__ float a[N][N], b[N];`, read from its semicolon back.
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

char *rewrite_source(const char *text, gboolean for_debug)
{
    g_autoptr(GArray) tokens = source_tokens(text);
    GString *out = g_string_new(NULL);
    const char *copied = text;
    const SourceToken *shared = NULL;
    gboolean is_extern = FALSE;
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        const SourceToken *end = token + (tokens->len - i), *cast_end = launch_cast_end(token, end);
        if (cast_end) {
            g_string_append_len(out, copied, token[2].text - copied);
            for (copied = token[2].text; copied <= cast_end->text; copied++)
                g_string_append_c(out, *copied == '\n' ? '\n' : ' ');
            i += cast_end - token;
        } else if (is_throw_of_value(token, end)) {
            g_string_append_len(out, copied, token->text - copied);
            g_string_append(out, "__wt_throw() =");
            copied = token->text + token->length;
        } else if (token->in_directive || source_token_among(token, "{ }")) {
            shared = NULL;
        } else if (source_token_is(token, ";")) {
            if (shared && for_debug && !is_extern) {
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
    { "-D__WT_USES_MATH", "atan2 cbrt ceil copysign cos exp exp2 fabs floor fmax fmin fmod hypot "
                          "log log10 log2 pow round sin sqrt tan tanh trunc" },
    { "-D__WT_USES_DEVICE_QUERIES",
      "cudaDeviceProp cudaGetDeviceProperties cudaDeviceGetAttribute "
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxPotentialBlockSize" },
    { "-D__WT_USES_STD", "std" },
    { "-D__WT_USES_STREAMS",
      "cout cerr clog string to_string runtime_error invalid_argument logic_error out_of_range" },
    { "-D__WT_USES_NVTX", "nvtxRangePush nvtxRangePushA nvtxRangePop nvtxRangeStart "
                          "nvtxRangeStartA nvtxMark nvtxMarkA nvtx3 NVTX3_FUNC_RANGE" },
};

void rewrite_add_header_switches(const char *text, GPtrArray *options)
{
    g_autoptr(GArray) tokens = source_tokens(text);
    for (gsize part = 0; part < G_N_ELEMENTS(switches); part++) {
        for (guint i = 0; i < tokens->len; i++) {
            const SourceToken *token = &g_array_index(tokens, SourceToken, i);
            if (token->kind == SOURCE_NAME && source_token_among(token, switches[part].words)) {
                g_ptr_array_add(options, g_strdup(switches[part].option));
                break;
            }
        }
    }
}
