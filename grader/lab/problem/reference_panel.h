/* The inner loop of the reference GEMM. */
#pragma once

#include "simt/isa.h"

#include <stddef.h>

enum { PANEL_WIDTH = 32 };

/* Multiplies one row of A by a panel of B, `depth` rows of PANEL_WIDTH. Every build adds in the
 * same order, and so gives the same bits. */
typedef void PanelProduct(const double *row, const double *panel, size_t depth, double *sums,
                          double *magnitudes);
PanelProduct ISA_EACH(panel_product);
