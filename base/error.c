#include "base/error.h"

GQuark internal_error_quark(void)
{
    return g_quark_from_static_string("warptutor-internal-error");
}

GQuark input_error_quark(void)
{
    return g_quark_from_static_string("warptutor-input-error");
}

gboolean input_error(GError **error, const char *format, ...)
{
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
