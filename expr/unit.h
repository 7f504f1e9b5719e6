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
    const char *noun; /* what is counted, as a static plural: "warps"; "" for a vague word; NULL */
} MeasureUnit;

/* NULL and "" are a plain number. A word that names no unit we know ("stages") is a vague noun. */
gboolean unit_parse(const char *text, MeasureUnit *unit, GError **error);

/* Reads the unit that plain text starts with, and gives its length, or 0. Words of `own`, the
 * exercise's own unit, are understood too; it may be NULL. */
gsize unit_scan(const char *text, const char *own, MeasureUnit *unit);

/* The same for a multiplier that stands alone: "k", "Gi", "million". */
gsize unit_scan_magnitude(const char *text, MeasureUnit *unit);

gboolean dimension_equal(Dimension a, Dimension b);
gboolean dimension_is_none(Dimension dimension);

/* "FLOP/B"; "" for none. The caller owns the result. */
char *dimension_text(Dimension dimension);
