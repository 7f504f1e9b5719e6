/* The two ways in which work on a GPU fails. */
#pragma once

#include <glib.h>

/* The GPU could not be used. Each message says what to do about it. */
#define GPU_ERROR (gpu_error_quark())
GQuark gpu_error_quark(void);

typedef enum {
    GPU_ERROR_NO_DRIVER,
    GPU_ERROR_OLD_DRIVER,
    GPU_ERROR_NO_DEVICE,
    GPU_ERROR_OLD_DEVICE, /* older than the lab or the compiler needs */
    GPU_ERROR_NO_MEMORY,
    GPU_ERROR_CANCELLED,
    GPU_ERROR_FAILED,
} GpuError;

/* The code that ran is at fault. The error's code is a Verdict. */
#define GPU_FAULT (gpu_fault_quark())
GQuark gpu_fault_quark(void);

/* Sets a GPU_ERROR and returns FALSE. */
gboolean gpu_error(GError **error, GpuError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
