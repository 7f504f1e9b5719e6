/* Other people's text, made safe to show. */
#pragma once

#include <glib.h>

/* A copy in valid UTF-8 with control and bidirectional-override characters replaced by U+FFFD.
 * Newlines and tabs stay; a carriage return before a newline goes. The caller owns the result. */
char *text_printable(const char *text);

/* `text` past its UTF-8 byte-order mark, if it has one. */
const char *text_skip_bom(const char *text);
