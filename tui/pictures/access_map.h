/* One warp's access, drawn as lanes onto sectors or onto banks. */
#pragma once

#include "tui/pictures/lanes.h"

typedef struct {
    guint32 mask; /* the lanes that take part */
    guint bytes;  /* each */
    guint64 address[LANES];
} LaneAccess;

/* Each says what the access costs, and then draws it. */
void access_map_sectors(Page *page, const LaneAccess *access);
void access_map_banks(Page *page, const LaneAccess *access);
