/* Blackboard and Windows save text as UTF-16. */
#pragma once

#include <glib.h>

/* A UTF-8 copy of text that starts with UTF-16's byte-order mark, updating `*length`; NULL for any
 * other text. */
char *encoding_narrow(const char *bytes, gsize *length);
