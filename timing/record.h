/* Runs blocks of a kernel's slice on the interpreter, and writes down what each warp did. */
#pragma once

#include "simt/sample.h"
#include "timing/shape.h"
#include "timing/slice.h"

typedef struct {
    uint64_t address; /* of the first active lane; in local memory, as a warp's is laid out */
    uint32_t shape;
    uint32_t site;
} AccessRecord;

/* One pass through a region. Its accesses lie side by side, in the order of their numbers. */
typedef struct {
    uint32_t region, first_access;
} RegionVisit;

typedef struct {
    GArray *visits, *accesses;
} WarpTrace;

#define NO_ANCHOR UINT64_MAX

typedef struct {
    uint64_t block;
    uint32_t n_warps;
    WarpTrace *warps;
    uint64_t *anchors;   /* by site: the first global address that it touched, or NO_ANCHOR */
    double instructions; /* that its warps issue, as far as recorded */
    double flops;
    /* If the block was too long to run to its end, how many times longer its loops say that it is;
     * or 0 if they do not say. Otherwise 1. */
    double stretch;
    SimtBlockEnd end;
} BlockTrace;

void block_trace_free(BlockTrace *trace);

static inline double block_work(const BlockTrace *trace)
{
    return trace->instructions * trace->stretch;
}

typedef struct BlockRecorder BlockRecorder;

/* All that is passed must outlast the recorder. Freeing it takes back what its blocks stored. */
BlockRecorder *recorder_for(SimtRun *run, const SimtLaunch *launch, const Lowered *lowered,
                            const Slice *slice, ShapeTable *shapes);
void recorder_end(BlockRecorder *recorder);

/* Runs a block, for at most about `effort`. With `anchors_only`, the warps' traces stay empty. */
BlockTrace *recorder_run(BlockRecorder *recorder, uint64_t block, double effort, bool anchors_only);

/* What the blocks have cost so far. A unit is about what one record takes, in time and memory. */
double recorder_effort(const BlockRecorder *recorder);
