/* Finds NVRTC and the CUDA headers: in $WARPTUTOR_CUDA if that is set; otherwise in an installed
 * CUDA Toolkit 12 or 13; otherwise in the per-user folder that set-up fills with NVIDIA's wheels.
 */
#pragma once

#include <glib.h>

typedef struct {
    char *nvrtc; /* the library's path */
    char *lib_dir;
    char **include_dirs;
    guint major; /* 12 or 13 */
} Toolkit;

/* The folders to look in, in that order. The caller owns the result. */
char **toolkit_roots(void);

/* Loads nothing. Without a toolkit, NULL and an INTERNAL_ERROR that says how to get one. */
Toolkit *toolkit_find(GError **error);
void toolkit_free(Toolkit *toolkit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolkit, toolkit_free)

/* The text of a header such as "cuda/pipeline", or NULL. No name leads outside the toolkit. */
char *toolkit_read_header(const Toolkit *toolkit, const char *name);
