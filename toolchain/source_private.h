/* The inside of a CudaSource, for the compiler. */
#pragma once

#include "toolchain/outline.h"
#include "toolchain/source.h"

struct CudaSource {
    char *text, *trimmed;
    Outline outline;
    GPtrArray *kernels;
    gboolean is_too_large;
};

/* Another owner of the same source, who frees it too. */
CudaSource *cuda_source_share(const CudaSource *source);
