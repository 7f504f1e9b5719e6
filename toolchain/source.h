/* A learner's file, tokenised and outlined once for everything that needs to look at it. */
#pragma once

#include "toolchain/gather.h"
#include "toolchain/trim.h"

/* Nothing in it changes once it is made, so threads may share it. */
typedef struct {
    char *text;
    GArray *tokens; /* SourceToken */
    Outline outline;
    Trimmed trimmed;       /* what the compiler is given first */
    gboolean is_too_large; /* if so it is empty, and compiles to COMPILE_MEMORY_LIMIT */
} CudaSource;

/* Takes a file's bytes, however it was saved. */
CudaSource *cuda_source_new(const char *bytes, gsize length);

/* Another owner of the same source, who frees it too. */
CudaSource *cuda_source_share(const CudaSource *source);
void cuda_source_free(CudaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CudaSource, cuda_source_free)
