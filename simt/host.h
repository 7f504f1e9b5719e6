/* The device's side of a host program.
 *
 * One function of a program can be run as a single thread that stands for the host. Whoever runs
 * it supplies the functions that the program leaves undefined, and hears of each access that it
 * makes outside its own stack. What those calls and accesses mean is not the device's concern. */
#pragma once

#include "simt/run.h"

/* One thread's call of an undefined function. */
struct SimtCall {
    SimtRun *run;
    uint32_t line;
    void *data; /* the SimtHost's */

    /* The rest is the machine's. */
    struct Machine *machine;
    struct Warp *warp;
    const Instr *instr;
    uint32_t lane;
};

/* Returns the call's result. */
typedef uint64_t SimtCallFn(const SimtCall *call);

typedef struct {
    Array *array;
    uint64_t offset;
    uint32_t size;
    uint32_t line;
    bool writes, is_volatile;
} SimtHostAccess;

struct SimtHost {
    /* What serves an undefined function. NULL leaves it to the device, which has printf, assert,
     * malloc and free. */
    SimtCallFn *(*find)(const char *name, bool is_in_kernel);
    /* Called before the access, which is not made if this stops the run. */
    void (*on_access)(const SimtHostAccess *access, void *data);
    void *data;
};

/* Runs `function` as the host's thread. `parameters` are packed as the function says. */
void simt_run_call(SimtRun *run, const SimtFunction *function, const uint8_t *parameters);

/* An argument of up to 8 bytes; 0 if there is no such argument. */
uint64_t simt_call_argument(const SimtCall *call, uint32_t index);

/* One 4-byte word of a larger argument. */
uint32_t simt_call_word(const SimtCall *call, uint32_t index, uint32_t word);

/* Ends the calling thread. */
void simt_call_exit(const SimtCall *call);

/* Undoes a stop, so that the host's thread goes on from its call with at most `fuel` instructions
 * left. Outside a call, it does so only for a native host (native.h). */
void simt_call_resume(SimtRun *run, int64_t fuel);

/* The rest works on memory during a call, and so reaches the calling thread's stack too. A function
 * that returns false or NULL has reported why and stopped the run. */

/* The array that an address was derived from, or NULL. Reports nothing. */
Array *simt_memory_find(const SimtRun *run, uint64_t address);

/* The array that holds `size` bytes at `address`. `verb` is for the finding: "reads". */
Array *simt_memory_reach(SimtRun *run, uint64_t address, uint64_t size, const char *verb);

/* A NULL `name` names the array after the line of the call. */
Array *simt_memory_allocate(SimtRun *run, Space space, uint64_t size, const char *name);

/* The allocation that starts at `address`, for the caller to release. */
Array *simt_memory_to_free(SimtRun *run, uint64_t address);

/* These four touch memory as the calling thread itself would. Where there is a `value`, `size` is
 * at most 8; a read that fails gives 0. */
bool simt_memory_load(SimtRun *run, uint64_t address, uint32_t size, uint8_t *bytes,
                      uint8_t *states);
uint64_t simt_memory_read(SimtRun *run, uint64_t address, uint32_t size);
bool simt_memory_write(SimtRun *run, uint64_t address, uint32_t size, uint64_t value);
char *simt_memory_string(SimtRun *run, uint64_t address);

/* Both ranges must have been reached. Returns the bytes, or NULL if the source has no contents or
 * the run is sampled or native. Clears `changes` if the target is known to have held the same. */
GBytes *simt_memory_copy(SimtRun *run, uint64_t to, uint64_t from, uint64_t size, bool *changes);

/* The range must have been reached, and may not be on the stack. False if it held the same. */
bool simt_memory_fill(SimtRun *run, uint64_t to, uint8_t value, uint64_t size);
