/* Turns a file's bytes into text, and makes other people's text safe to show. */
#pragma once

#include <glib.h>

/* A copy in valid UTF-8 with control and bidirectional-override characters replaced by U+FFFD.
 * Newlines and tabs stay; a carriage return before a newline goes. The caller owns the result. */
char *text_printable(const char *text);

/* A file's bytes as text, however an editor saved them: UTF-16 becomes UTF-8, a byte-order mark
 * goes, and every line ends in a newline. Bytes that are not UTF-8 stay as they are. A NUL becomes
 * a space, and `had_nul`, which may be NULL, says whether there was one. The caller owns the
 * result. */
char *text_decode(const char *bytes, gsize length, gboolean *had_nul);
