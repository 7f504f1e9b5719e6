/* -D for a file that defines the name itself. */
#pragma once

#include <glib.h>

/* A copy of `source` in which each "NAME=VALUE" of `defines`, which may be NULL, has become the
 * value of the file's own `#define NAME` or `const int NAME = ...`; lines keep their numbers.
 * `*rest` gets those that the file does not define, for the compiler. A name that the file never
 * mentions is an error. The caller frees both. */
char *defines_apply(const char *source, const char *const *defines, char ***rest, GError **error);
