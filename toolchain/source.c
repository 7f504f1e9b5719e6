#include "toolchain/source_private.h"

#include "base/text.h"
#include "toolchain/trim.h"

#include <string.h>

static char *normalise(const char *bytes, gsize length)
{
    g_autofree char *text = text_decode(bytes, length, NULL);
    return g_utf8_make_valid(text, -1);
}

static void kernel_free(gpointer data)
{
    SourceKernel *kernel = data;
    g_free(kernel->name);
    g_strfreev(kernel->parameters);
    g_free(kernel);
}

/* The text between the commas of a parameter list, without comments or line breaks. */
static char **split_parameters(const Outline *outline, const OutlineEntry *kernel)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *previous_end = NULL;
    int depth = 0;
    for (guint i = kernel->parameters + 1; i < kernel->end; i++) {
        const SourceToken *token = outline_token(outline, kernel, i);
        depth += source_token_among(token, "( [ <") - source_token_among(token, ") ] >");
        if (depth < 0)
            break;
        const gboolean separates = depth == 0 && source_token_is(token, ",");
        if (!separates && previous_end && previous_end != token->text)
            g_string_append_c(text, ' ');
        g_string_append_len(text, separates ? "\n" : token->text, token->length);
        previous_end = separates ? NULL : token->text + token->length;
    }
    return g_strsplit(g_str_equal(text->str, "void") ? "" : text->str, "\n", -1);
}

static GPtrArray *list_kernels(const Outline *outline)
{
    GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_free);
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineEntry *found = &g_array_index(outline->declarations, OutlineEntry, i);
        if (!found->is_kernel || !found->has_body || found->names->len == 0)
            continue;
        const SourceToken *name = found->names->pdata[found->names->len - 1];
        SourceKernel *kernel = g_new(SourceKernel, 1);
        *kernel = (SourceKernel){ source_token_text(name), name->line, found->is_template,
                                  split_parameters(outline, found) };
        g_ptr_array_add(kernels, kernel);
    }
    return kernels;
}

CudaSource *cuda_source_new(const char *text, gsize length)
{
    CudaSource *source = g_atomic_rc_box_new0(CudaSource);
    source->is_too_large = length > CUDA_SOURCE_MAX_BYTES;
    source->text = normalise(text, source->is_too_large ? 0 : length);
    outline_init(&source->outline, source->text);
    g_autoptr(Trim) trim = trim_new(source->text, &source->outline);
    source->trimmed = trim_text(trim);
    source->kernels = list_kernels(&source->outline);
    return source;
}

static void source_clear(gpointer data)
{
    CudaSource *source = data;
    outline_clear(&source->outline);
    g_ptr_array_unref(source->kernels);
    g_free(source->trimmed);
    g_free(source->text);
}

CudaSource *cuda_source_share(const CudaSource *source)
{
    return g_atomic_rc_box_acquire((CudaSource *)source);
}

void cuda_source_free(CudaSource *source)
{
    if (source)
        g_atomic_rc_box_release_full(source, source_clear);
}

const char *cuda_source_trimmed(const CudaSource *source)
{
    return source->trimmed;
}

const GPtrArray *cuda_source_kernels(const CudaSource *source)
{
    return source->kernels;
}
