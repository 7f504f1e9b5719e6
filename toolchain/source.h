/* A learner's file and its own headers, decoded and tokenised once for everything that needs to
 * look at them. */
#pragma once

#include "base/tokens.h"
#include "toolchain/gather.h"

/* Every file is compiled under this name: pass it to simt_program_load. */
#define COMPILE_FILE_NAME "kernel.cu"

/* Nothing in it changes once it is made, so threads may share it. */
typedef struct {
    char *text;             /* as gather.h joins the files */
    GArray *tokens;         /* SourceToken, of all the files, before preprocessing */
    GArray *files;          /* GatheredFile */
    GPtrArray *file_tokens; /* for each of them, a GArray of its own tokens */
    guint unclosed_comment; /* the last line of code before one, or 0 */
    gboolean is_too_large;  /* if so it is empty, and compiles to COMPILE_LIMIT */
} CudaSource;

/* Takes gathered text, or a file's bytes however it was saved. */
CudaSource *cuda_source_new(const char *bytes, gsize length);

/* Another owner of the same source, who frees it too. */
CudaSource *cuda_source_share(const CudaSource *source);
void cuda_source_free(CudaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CudaSource, cuda_source_free)
