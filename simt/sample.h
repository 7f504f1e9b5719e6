/* Runs a program at its full size, by running only some blocks of each launch.
 *
 * In a sampled run (SimtOptions.sampling), memory is sparse: an array may be as large as a card's,
 * and only what is stored to it takes room (see sparse.h). The launcher runs as usual, but none of
 * its launches does. Each is handed to the run's client, which picks blocks and runs them with a
 * SimtSampler, under observers of its own. Bounds are checked; races are not, and nothing is
 * counted.
 *
 * The blocks that are not run leave gaps in memory, which a client deals with in one of two ways.
 * One that wants typical behaviour has the gaps filled with guesses. One that wants certainty calls
 * simt_run_forget after a launch that it did not run whole. Unknown values are then carried along
 * as unwritten ones are, and a block ends as soon as one of them decides a branch or an address. */
#pragma once

#include "simt/machine/machine.h"

/* A copy or a set, which has been done. */
typedef struct SimtTransfer {
    const Array *to, *from; /* a set has no `from` */
    uint64_t to_offset, from_offset, size;
    uint32_t line;
    uint64_t call; /* counts the calls. Each row of a 2-D copy or set is a transfer of one call. */
} SimtTransfer;

struct SimtSampling {
    /* Bytes that nothing wrote read as what the sampled blocks stored elsewhere in the array, or as
     * zeros. Otherwise they are unknown, as is whatever an atomic or a volatile load gets from
     * global memory. */
    bool guesses;
    void (*launch)(SimtRun *run, const SimtLaunch *launch, void *data);
    void (*transfer)(const SimtTransfer *transfer, void *data); /* may be NULL */
    void *data;
    /* If the client adds every launch and transfer to a Timing (timing/timing.h), naming it here
     * lets the runtime work out how they overlap. The device does not use it. */
    struct Timing *timing;
};

typedef enum {
    SIMT_BLOCK_FINISHED,
    SIMT_BLOCK_CUT,     /* its warps came to their limit */
    SIMT_BLOCK_WAITING, /* they did so while spinning on memory that nothing changed */
    SIMT_BLOCK_LOST,    /* an unknown or unwritten value decided a branch or an address */
    SIMT_BLOCK_FAULTED, /* the run has stopped, with a finding */
} SimtBlockEnd;

typedef struct SimtSampler SimtSampler;

/* For the launch that the client has just been given. A run has one sampler at a time. `code`
 * is run in place of the kernel's own, unless it is NULL. */
SimtSampler *simt_sampler_new(SimtRun *run, const SimtLaunch *launch, const Code *code);
void simt_sampler_free(SimtSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtSampler, simt_sampler_free)

/* Where to attach observers. They are finished when the sampler is freed. */
Machine *simt_sampler_machine(const SimtSampler *sampler);

/* Runs a block (linear, x fastest) from its start. A warp that has run `warp_limit` instructions
 * stops at its next backward jump or barrier. The run's own budget is not drawn on. */
SimtBlockEnd simt_sampler_run(SimtSampler *sampler, uint64_t block, uint64_t warp_limit);

/* For an observer: cuts the block that is running short, as if its warps had come to their limit.
 */
void simt_sampler_cut(Machine *machine);

/* Takes back all that the sampler's blocks have stored, printed and reported. A run that one of
 * them stopped can go on. */
void simt_sampler_undo(SimtSampler *sampler);

/* Makes all that a kernel could have written unknown. Call it with no sampler at work. */
void simt_run_forget(SimtRun *run);

/* How often a value has been guessed. */
uint64_t simt_run_guesses(const SimtRun *run);

/* Whether the launcher has read an unknown value, so that what it did next may be untrue. */
bool simt_run_launcher_is_lost(const SimtRun *run);

/* Between these two, a run whose memory is dense can be sampled. What the samplers store is dropped
 * at the end, as is any finding. */
typedef struct SimtOverlay SimtOverlay;
SimtOverlay *simt_overlay_begin(SimtRun *run);
void simt_overlay_end(SimtOverlay *overlay);

/* Ends the run with no finding. */
void simt_run_abandon(SimtRun *run);
