/* The error domain for failures that are ours. The front end exits 3 for these, and 2 (bad
 * input) for every other domain. */
#pragma once

#include <glib.h>

#define INTERNAL_ERROR (internal_error_quark())
GQuark internal_error_quark(void);

/* For bad input that needs no domain of its own. */
#define INPUT_ERROR (input_error_quark())
GQuark input_error_quark(void);

/* Sets an INPUT_ERROR and returns FALSE. */
gboolean input_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets an INTERNAL_ERROR and returns FALSE. */
gboolean internal_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
