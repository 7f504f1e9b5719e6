#include "runtime/card/error.h"

GQuark gpu_error_quark(void)
{
    return g_quark_from_static_string("gpu-error");
}

GQuark gpu_fault_quark(void)
{
    return g_quark_from_static_string("gpu-fault");
}

gboolean gpu_error(GError **error, GpuError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(GPU_ERROR, (int)code, format, args));
    va_end(args);
    return FALSE;
}
