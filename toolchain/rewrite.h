/* Writes the text that NVRTC compiles, and makes up for differences between it and nvcc by small
 * changes and by options.
 *
 * #line directives give every token its line in the source. They also put the bodies of functions
 * in a folder named after their side, such as "host/kernel.cu", so that the compiler's messages
 * and line information say whose code each thing is. */
#pragma once

#include "toolchain/unit.h"

/* What the compiler's warning says wherever a constexpr function of the host's is used. */
#define REWRITE_HOST_ONLY_NOTE "__wt_host_only"

typedef struct {
    char *text;
    GPtrArray *options, *includes; /* strings */
} Rewritten;

/* `is_kept` is from trim_choose. `with_notes` adds what makes the compiler describe the shapes of
 * shared arrays, and the uses of constexpr functions. That can break an odd declaration, so a
 * compile that fails with it must be tried without. */
Rewritten rewrite_unit(const Unit *unit, const bool *is_kept, gboolean with_notes);
void rewritten_clear(Rewritten *rewritten);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewritten, rewritten_clear)

/* Whether a path, which may go on after its name, is one of those; and if so, whose. */
gboolean rewrite_read_path(const char *path, Side *side);
