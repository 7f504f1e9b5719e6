/* base/ holds what every other folder needs and what knows nothing of GPUs or courses: errors,
 * text, files, JSON, worker processes and the document model.
 *
 * A function that cannot do its work sets a GError and returns FALSE or NULL. INTERNAL_ERROR is
 * for failures that are ours, and makes the program exit with status 3. Every other domain means
 * bad input, and status 2. A learner's wrong answer or faulty kernel is not an error at all. */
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
