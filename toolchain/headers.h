/* The headers that a sandboxed compile can see, all held in memory. */
#pragma once

#include "base/tokens.h"
#include "toolchain/toolkit.h"

#define HEADERS_PRELUDE "wt_prelude.cuh"
#define HEADERS_ALL_OF_CUB "cub/cub.cuh"

typedef enum {
    HEADER_STANDARD, /* C, C++ or the CUDA runtime: empty, as the prelude has what we offer */
    HEADER_TOOLKIT,  /* device code that NVRTC can compile: read from the toolkit */
    HEADER_FOREIGN,  /* another library, or a file of the learner's that was not found: empty, in
                        case only `main` needs it */
    HEADER_REFUSED,  /* a path outside, or a misspelling: left for the compiler to miss */
} HeaderKind;

HeaderKind header_kind(const char *name);

/* The name in text that starts with "name" or <name>, or NULL. The caller owns it. */
char *header_name(const char *text);

/* Whether the learner's own files are searched for it. They never replace a header in <>. */
gboolean header_may_be_own(const char *name, gboolean is_quoted);

/* Name to text, for our own headers, these includes and all that they include in turn. */
GHashTable *headers_load(const Toolkit *toolkit, const char *const *includes);

/* Whether these bring in libcu++, which takes far more memory to compile. */
gboolean headers_use_libcudacxx(const char *const *includes);

/* Whether these declare int64_t themselves, as long long, which the prelude must then match. */
gboolean headers_declare_int64(const char *const *includes);

/* The text of our own header for the C library. */
const char *headers_c_library(void);

/* The header of CUB that declares a name, such as BlockReduce; or NULL. */
const char *headers_cub_part(const SourceToken *name);
