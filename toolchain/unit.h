/* A translation unit: a source after preprocessing, with the side that each part of it runs on.
 *
 * nvcc preprocesses a file twice, and takes the host's code from the pass without __CUDA_ARCH__. We
 * compile once. So where the passes differ, the unit is the device's pass followed by the host's
 * versions of the declarations that differ, which are renamed with UNIT_HOST_SUFFIX. */
#pragma once

#include "toolchain/outline.h"
#include "toolchain/source.h"

#define UNIT_HOST_SUFFIX "__wt_on_host"

typedef struct {
    CudaSource *source;
    GStringChunk *strings;
    GArray *tokens;      /* SourceToken */
    guint8 *sides;       /* for each, the Side of the function whose body or `constexpr` it is */
    GPtrArray *includes; /* the names of the headers that are not the learner's own */
    Outline outline;
    gboolean has_two_passes;
    gboolean is_too_large; /* if so it has no tokens */
} Unit;

/* `arch` and `defines` are as in CompileOptions. */
Unit *unit_new(const CudaSource *source, guint arch, const char *const *defines);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)
