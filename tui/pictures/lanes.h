/* A block's warps by their lanes. */
#pragma once

#include "base/document/page.h"

enum { LANES = 32, MAX_WARPS = 32 };

typedef struct {
    guint32 active, present; /* lane 0 in bit 0 */
} WarpLanes;

/* A row for each warp, under a ruler. With `fold`, neighbours that are alike share a row. */
void lanes_lay_out(Page *page, const WarpLanes *warps, guint count, gboolean fold);
