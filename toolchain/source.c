#include "toolchain/source.h"

#include "base/text.h"

CudaSource *cuda_source_new(const char *bytes, gsize length)
{
    CudaSource *source = g_atomic_rc_box_new0(CudaSource);
    source->is_too_large = length > CUDA_SOURCE_MAX_BYTES;
    g_autofree char *decoded = text_decode(bytes, source->is_too_large ? 0 : length, NULL);
    source->text = g_utf8_make_valid(decoded, -1);
    source->tokens = source_tokens(source->text);
    outline_init(&source->outline, source->tokens);
    g_autoptr(Trim) trim = trim_new(source->text, &source->outline);
    source->trimmed = trim_apply(trim);
    return source;
}

static void source_clear(gpointer data)
{
    CudaSource *source = data;
    trimmed_clear(&source->trimmed);
    outline_clear(&source->outline);
    g_array_unref(source->tokens);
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
