/* Other people's text, made safe to show. */
#pragma once

#include <glib.h>

/* A copy in valid UTF-8 with control and bidirectional-override characters replaced by U+FFFD.
 * Newlines and tabs stay; a carriage return before a newline goes. The caller owns the result. */
char *text_printable(const char *text);

/* `text` past its UTF-8 byte-order mark, if it has one. */
const char *text_skip_bom(const char *text);

/* A UTF-8 copy of text that starts with UTF-16's byte-order mark, updating `*length`; NULL for any
 * other text. The caller owns the result. */
char *text_from_utf16(const char *bytes, gsize *length);
