/* The observers: everything that is checked or counted as a kernel runs, apart from bounds.
 *
 * Each watches a machine through simt/machine/observer.h, and only the race check knows of
 * another, order.h. simt/launch.c chooses which of them to attach. */
#pragma once

#include "simt/machine/machine.h"
#include "simt/sample.h"

/* Adds what the machine does to the run's counters, by source line, and notes in the launch
 * which arrays it touched. */
void counters_attach(Machine *machine);

/* Sums of counters. The GArrays hold the SimtCounters of each line. */
void counters_add_lines(GArray *total, const GArray *more);
SimtCounters counters_total(const GArray *lines);

/* Counts a copy that the host asked for. */
void counters_add_copy(GArray *lines, const SimtTransfer *copy);

/* Stops the run, and sets its `is_endless`, when a warp is certain never to leave a loop. */
void endless_attach(Machine *machine);

/* Carries out SimtOptions.forgets_shared, and so is the one observer that changes results. */
void forgetting_attach(Machine *machine);

/* Fills in the launch's footprint, if it asks for one. */
void footprint_attach(Machine *machine);

/* Passes each step of each warp to the run's `observe` callback. */
void trace_attach(Machine *machine);

/* Counts the steps of a block's warps. A step is a visit of some lanes to a source line. */
typedef struct {
    uint32_t lines[WARP_SIZE];  /* the line that each lane is on */
    uint32_t latest[WARP_SIZE]; /* the step that brought it there */
    uint32_t on_new_line;       /* the lanes that began a line since they passed a loop's head */
    uint32_t count;
} WarpVisits;

typedef struct {
    WarpVisits warps[MAX_WARPS];
} LineVisits;

void visits_reset(LineVisits *visits, const Machine *machine);

/* For an observer's `line`. Returns the lanes that take a step, if any do. */
uint32_t visits_note(LineVisits *visits, const Warp *warp, const Instr *instr);

/* The step that a lane is in. */
RunPlace visits_place(const LineVisits *visits, const Machine *machine, const Warp *warp,
                      uint32_t lane);

/* What it takes to name an array's elements after its run has ended, if the name is copied too. */
static inline Array array_outline(const Array *array)
{
    return (Array){ .base = array->base,
                    .size = array->size,
                    .space = array->space,
                    .is_read_only = array->is_read_only,
                    .is_output = array->is_output,
                    .is_allocated = array->is_allocated,
                    .source = array->source,
                    .columns = array->columns,
                    .symbol = array->symbol };
}

/* For a table whose keys point at arrays' bases, which differ only in their high bits. */
static inline guint array_base_hash(gconstpointer base)
{
    return (guint)(*(const uint64_t *)base * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Reports threads that skip a block barrier and go on. */
void skips_attach(Machine *machine);

/* What the race checks on the machines of one launch share. */
typedef struct {
    uint32_t start_time;
    GHashTable *published;
} RaceLaunch;

RaceLaunch race_begin(SimtRun *run);
void race_end(RaceLaunch *launch);

/* Reports accesses to one place that nothing orders. For the serial pass. */
void race_attach(Machine *machine, const RaceLaunch *launch);
void shadow_free(Shadow *shadow);

/* Reports unwritten values that come to matter. For the serial pass. */
void origins_attach(Machine *machine);
GArray *origins_new(void);

/* Notes where a value in this state was first put into an output. */
void origins_note_output(SimtRun *run, uint8_t state, uint32_t line);

/* Reports a value among these bytes that was computed from an unwritten one, since a native host is
 * about to see it. False if there is one. */
bool origins_check_copy(SimtRun *run, const Array *array, uint64_t offset, uint64_t size);

/* Whether a native run has stored in global memory the value of a variable that was never set. Only
 * the origins from `first` on count. */
bool origins_has_stored_variable(SimtRun *run, guint first, bool reports);

/* One attempt to prove that a launch has no race and reads nothing unwritten. */
typedef struct {
    uint32_t first_owner; /* the launch's threads have the numbers after this */
    /* Remembering who read each shared word makes every read slower, but lets a thread overwrite
     * a word that it alone has read, as a reduction does. */
    bool keeps_readers;
    bool lacked_readers; /* the attempt failed, and might not have with them */
    bool presumes_nothing;
    bool presumed_wrongly; /* the attempt failed at a store to what it took for an input */
} Proof;

/* Readies the run's arrays for an attempt. False if there can be none. */
bool proof_begin(Proof *proof, const Launch *launch);

/* After the first block, chooses the arrays to take for inputs. `work` is the instructions that the
 * rest of the launch should take. */
void proof_presume(const Proof *proof, SimtRun *run, uint64_t work);

/* Abandons the launch when the proof fails. For the parallel pass. */
void proof_attach(Machine *machine, Proof *proof);

/* What one instruction asks of global or of shared memory. */
typedef struct {
    const Array *array; /* the first lane's */
    uint32_t lanes, bytes;
    uint32_t cost; /* sectors of global memory, or wavefronts of shared memory */
    uint32_t conflicts, ways;
    Lanes offsets; /* into the lane's array, or into the block's shared memory */
} Traffic;

/* How many of `parts`, from the first, one execution of an instruction made. */
uint32_t traffic_parts(const WarpAccess *parts, uint32_t count);

/* False if those parts make no such traffic. Atomics and mbarriers make none. */
bool traffic_measure(const Warp *warp, const WarpAccess *parts, uint32_t count, bool is_shared,
                     Traffic *traffic);
