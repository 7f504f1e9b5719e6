/* A learner's file, cut down to what NVRTC can take: the top-level declarations that neither
 * `solve` nor a kernel reaches are blanked, keeping line numbers. Immutable once made. */
#pragma once

#include <glib.h>

#define CUDA_SOURCE_MAX_BYTES (1024 * 1024)

typedef struct CudaSource CudaSource;

/* Takes any bytes: a byte-order mark, CRLF, UTF-16. A file past the limit compiles to
 * COMPILE_MEMORY_LIMIT. */
CudaSource *cuda_source_new(const char *text, gsize length);
void cuda_source_free(CudaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CudaSource, cuda_source_free)

/* What the compiler is given. */
const char *cuda_source_trimmed(const CudaSource *source);

/* A __global__ function as the file spells it. Those that a macro writes are not listed. */
typedef struct {
    char *name;
    guint line;
    gboolean is_template;
    char **parameters; /* "const float *A", ..., NULL */
} SourceKernel;

/* SourceKernel, in file order. */
const GPtrArray *cuda_source_kernels(const CudaSource *source);
