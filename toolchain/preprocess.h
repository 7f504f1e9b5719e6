/* The C++ preprocessor, as nvcc runs it on 64-bit Linux.
 *
 * We run it ourselves, before NVRTC, because choosing what to compile needs the program as it is
 * after #if and macros, and because nvcc runs it twice: for the host without __CUDA_ARCH__, and for
 * the device with it. The learner's own files are included here. Other #include lines, #pragma and
 * #error stay in the output for NVRTC to obey, and so does every mistake that is found. */
#pragma once

#include "toolchain/source.h"

/* What an #error that we wrote starts with, where it is not the learner's own. */
#define PREPROCESS_ERROR_PREFIX "__wt_error "

typedef struct {
    GArray *tokens;      /* SourceToken; their text is in the source, or in `strings` */
    GPtrArray *includes; /* the names in the #include lines that are left */
    gboolean is_too_large;
} Preprocessed;

/* `arch` is 80 for sm_80, or 0 for the host. `defines` is as in CompileOptions. */
Preprocessed preprocess(const CudaSource *source, guint arch, const char *const *defines,
                        GStringChunk *strings);
void preprocessed_clear(Preprocessed *preprocessed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preprocessed, preprocessed_clear)
