/* NVRTC, loaded when it is first needed so that the build needs none of NVIDIA's files. */
#pragma once

#include "toolchain/toolkit.h"

typedef struct NvrtcProgram *NvrtcProgram;

enum { NVRTC_SUCCESS = 0, NVRTC_OUT_OF_MEMORY = 1, NVRTC_INVALID_OPTION = 5 };

#define NVRTC_FUNCTIONS(X)                                                                 \
    X(Version, int *, int *)                                                               \
    X(GetNumSupportedArchs, int *)                                                         \
    X(GetSupportedArchs, int *)                                                            \
    X(CreateProgram, NvrtcProgram *, const char *, const char *, int, const char *const *, \
      const char *const *)                                                                 \
    X(AddNameExpression, NvrtcProgram, const char *)                                       \
    X(CompileProgram, NvrtcProgram, int, const char *const *)                              \
    X(GetLoweredName, NvrtcProgram, const char *, const char **)                           \
    X(GetProgramLogSize, NvrtcProgram, size_t *)                                           \
    X(GetProgramLog, NvrtcProgram, char *)                                                 \
    X(GetPTXSize, NvrtcProgram, size_t *)                                                  \
    X(GetPTX, NvrtcProgram, char *)                                                        \
    X(GetCUBINSize, NvrtcProgram, size_t *)                                                \
    X(GetCUBIN, NvrtcProgram, char *)                                                      \
    X(DestroyProgram, NvrtcProgram *)

#define AS_POINTER(name, ...) int (*name)(__VA_ARGS__);
typedef struct {
    NVRTC_FUNCTIONS(AS_POINTER)
    int major, minor, min_arch, max_arch;
} Nvrtc;
#undef AS_POINTER

/* Loads the library and the one it would open during a compile, for the life of the process. */
gboolean nvrtc_load(Nvrtc *nvrtc, const Toolkit *toolkit, GError **error);
