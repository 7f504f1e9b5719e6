#include "base/error.h"

G_DEFINE_QUARK(warptutor_internal_error, internal_error)
G_DEFINE_QUARK(warptutor_input_error, input_error)

gboolean input_error(GError **error, const char *format, ...)
{
    if (!error)
        return FALSE; /* parsers try many readings, and need no message for most */
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, 0, format, args));
    va_end(args);
    return FALSE;
}

gboolean internal_error(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(INTERNAL_ERROR, 0, format, args));
    va_end(args);
    return FALSE;
}
