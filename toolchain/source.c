#include "toolchain/source.h"

#include "base/text.h"

#include <string.h>

/* A token put after the file's end is lost only in a comment that is never closed. */
static void add_file(CudaSource *source, const GatheredFile *file)
{
    const char *start = source->text + file->start;
    g_autofree char *text = g_strdup_printf("%.*s\n\n;", (int)(file->end - file->start), start);
    GArray *tokens = source_tokens(text);
    guint count = 0;
    for (; count < tokens->len; count++) {
        SourceToken *token = &g_array_index(tokens, SourceToken, count);
        const gsize offset = token->text - text;
        if (offset >= file->end - file->start)
            break;
        token->text = start + offset;
        token->length = MIN(token->length, file->end - file->start - offset);
        token->line += file->first_line - 1;
    }
    if (count == tokens->len)
        source->unclosed_comment =
            count ? g_array_index(tokens, SourceToken, count - 1).line : file->first_line;
    g_array_append_vals(source->tokens, tokens->data, count);
    g_ptr_array_add(source->file_tokens, g_array_set_size(tokens, count));
}

CudaSource *cuda_source_new(const char *bytes, gsize length)
{
    CudaSource *source = g_atomic_rc_box_new0(CudaSource);
    source->is_too_large = length > CUDA_SOURCE_MAX_BYTES;
    g_autofree char *decoded = text_decode(bytes, source->is_too_large ? 0 : length, NULL);
    source->text = g_utf8_make_valid(decoded, -1);
    source->tokens = source_tokens_new();
    source->files = gather_files(source->text);
    source->file_tokens = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < source->files->len; i++)
        add_file(source, &g_array_index(source->files, GatheredFile, i));
    return source;
}

static void source_clear(gpointer data)
{
    CudaSource *source = data;
    g_ptr_array_unref(source->file_tokens);
    g_array_unref(source->files);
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
