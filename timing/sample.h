/* The blocks that stand for a launch, and how the other blocks' addresses follow from theirs. */
#pragma once

#include "timing/record.h"

typedef enum {
    SHIFT_LINEAR,    /* by a fixed step for each of the block's coordinates */
    SHIFT_MEASURED,  /* by no rule, so the start of each block was run to see */
    SHIFT_SCATTERED, /* every block reaches all over one stretch of memory */
    SHIFT_APART,     /* unknown, and taken to be far from every other block's */
} ShiftKind;

/* Sites that touch one array, and whose addresses move together from block to block. */
typedef struct {
    uint32_t array;
    ShiftKind kind;
    int64_t step[3];
    uint64_t low, high; /* the addresses that the sampled blocks touched */
    uint32_t site;      /* the first */
    GArray *shifts;     /* int64_t, for the first blocks of the grid, if measured */
    double drift; /* then also the bytes that it moves on average from one block to the next */
    int64_t first, spread; /* and where it lies without that drift: from `first`, within `spread` */
} SiteGroup;

enum { NO_GROUP = UINT32_MAX };

typedef struct {
    Values *values;
    Lowered *lowered;
    ShapeTable shapes;
    Dim3 grid;
    uint64_t n_blocks;
    uint32_t n_warps;
    uint32_t local_bytes; /* of one thread */
    GPtrArray *traces;    /* BlockTraces. Any number of the first are spread over the grid. */
    uint32_t n_spread;    /* the rest are the first and the last block, which may be special */
    const BlockTrace *typical;
    double mean_work; /* instructions */
    GArray *groups;   /* SiteGroup */
    uint32_t
        *group_of;    /* by site; NO_GROUP if the typical block did not reach global memory there */
    double effort;    /* that it took */
    bool reads_data;  /* its paths or addresses depend on what is in memory */
    bool has_guessed; /* they depend on what no block that was run had written */
    bool has_waited;  /* its blocks wait for others, and those waits were cut short */
    bool is_extended; /* its blocks were too long to run to their ends */
} LaunchSample;

/* Takes about `effort` (see record.h), or a few times that for very long blocks. NULL, with an
 * input error, if no block can be followed to its end. */
LaunchSample *sample_launch(SimtRun *run, const SimtLaunch *launch, const Chip *chip,
                            const TimingResources *resources, double effort, GError **error);
void sample_free(LaunchSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchSample, sample_free)

/* How far a block's addresses in a group lie from the typical block's. */
int64_t sample_shift(const LaunchSample *sample, const SiteGroup *group, uint64_t block);

static inline const BlockTrace *sample_trace(const LaunchSample *sample, uint32_t index)
{
    return sample->traces->pdata[index];
}

static inline const SiteGroup *sample_group(const LaunchSample *sample, uint32_t index)
{
    return &g_array_index(sample->groups, SiteGroup, index);
}

/* Whether different blocks touch different memory at a site. */
static inline bool sample_site_moves(const LaunchSample *sample, uint32_t site)
{
    if (sample->group_of[site] == NO_GROUP)
        return true;
    const SiteGroup *group = sample_group(sample, sample->group_of[site]);
    return group->kind == SHIFT_LINEAR ? group->step[0] || group->step[1] || group->step[2]
                                       : group->kind != SHIFT_SCATTERED;
}

static inline uint64_t mix_bits(uint64_t x)
{
    x = (x ^ x >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 16;
}
