/* How many blocks an SM holds at once, and what stops it holding more. */
#pragma once

#include "answers/device.h"

typedef enum {
    OCCUPANCY_TEXTBOOK, /* divides the limits */
    OCCUPANCY_HARDWARE, /* rounds as the chip does; needs SmLimits.register_unit */
} OccupancyModel;

typedef enum { LIMIT_THREADS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT } Limit;

#define OCCUPANCY_UNLIMITED G_MAXUINT

typedef struct {
    guint threads;   /* per block, at least 1 */
    guint registers; /* per thread; 0 leaves them out */
    guint shared;    /* bytes per block; the kernel has opted in to all that it may have */
} BlockNeeds;

typedef struct {
    guint blocks, warps, threads; /* resident per SM; 0 when the block cannot launch */
    double occupancy;             /* 0 to 1 */
    guint blocks_by[LIMIT_COUNT]; /* what each limit allows alone, or OCCUPANCY_UNLIMITED */
    guint limiters;               /* bit 1 << Limit for each that allows only `blocks` */
    guint warps_per_block;
    guint64 registers_per_warp, registers_per_block, shared_per_block; /* as allocated */
} Occupancy;

/* When nothing limits the blocks they are OCCUPANCY_UNLIMITED, with no limiter. Without a limit
 * on threads the occupancy is 0. */
Occupancy occupancy_solve(const SmLimits *sm, BlockNeeds block, OccupancyModel model);

/* "threads", "blocks", "registers" or "shared". */
const char *occupancy_limit_name(Limit limit);

/* Reads "textbook" or "hardware", and refuses a model that `sm` lacks. */
gboolean occupancy_model_parse(const char *name, const SmLimits *sm, OccupancyModel *model,
                               GError **error);

/* An SM with these four limits (0 for none) that rounds as current NVIDIA chips do. */
SmLimits occupancy_custom_sm(guint threads, guint blocks, guint registers, guint shared);

/* The most registers per thread that keep `blocks` blocks resident; 0 when no number does. */
guint occupancy_register_budget(const SmLimits *sm, BlockNeeds block, guint blocks,
                                OccupancyModel model);

typedef struct {
    guint64 waves, per_wave;
    guint64 last_wave;  /* blocks in it, 1 to per_wave */
    double utilisation; /* blocks over the slots of all waves */
} Waves;

/* Both counts are at least 1. */
Waves occupancy_waves(guint64 blocks, guint64 per_wave);
