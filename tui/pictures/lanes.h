/* Drawings of a warp's lanes: which of them are active, and where their accesses land. */
#pragma once

#include "base/document/page.h"
#include "simt/simt.h"

enum { LANES = 32 };

typedef struct {
    guint32 mask; /* the lanes that take part */
    guint bytes;  /* each */
    guint64 address[LANES];
} LaneAccess;

/* Each says what the access costs, and then draws it. */
void access_map_sectors(Page *page, const LaneAccess *access);
void access_map_banks(Page *page, const LaneAccess *access);

typedef struct {
    guint32 active, present; /* lane 0 in bit 0 */
} WarpLanes;

/* A row for each warp, under a ruler. With `fold`, neighbours that are alike share a row. */
void lanes_lay_out(Page *page, const WarpLanes *warps, guint count, gboolean fold);
