/* Units of measure: "GB", "FLOP/B", "TFLOP/s", "us", "%", "warps", "threads per block". */
#pragma once

#include <glib.h>

/* Powers of FLOPs, bytes and seconds. Counted things (warps, sectors) have none. */
typedef struct {
    gint8 flop, byte, second;
} Dimension;

typedef struct {
    double scale; /* one of this unit, in FLOPs, bytes and seconds: 1e9 for GB, 0.01 for % */
    Dimension dimension;
    gboolean percent;
    gint8 kilobytes;  /* the power of KB, which may also mean 1024 bytes */
    const char *noun; /* what is counted, as a static plural: "warps"; or NULL */
} Unit;

/* NULL and "" are a plain number. So is a word that names no unit we know ("stages"). */
gboolean unit_parse(const char *text, Unit *unit, GError **error);
