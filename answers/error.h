/* The error domain of the solver and its expression language. Every such error is bad input. */
#pragma once

#include <glib.h>

#define ANSWERS_ERROR (answers_error_quark())
GQuark answers_error_quark(void);

/* Sets an ANSWERS_ERROR and returns FALSE. */
gboolean answers_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
