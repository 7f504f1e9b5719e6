#include "answers/error.h"

G_DEFINE_QUARK(warptutor_answers_error, answers_error)

gboolean answers_error(GError **error, const char *format, ...)
{
    if (!error)
        return FALSE;
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(ANSWERS_ERROR, 0, format, args));
    va_end(args);
    return FALSE;
}
