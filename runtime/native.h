/* What the runtime adds for a program whose host code runs natively. Its front is libcudart/.
 *
 * The calls are those of calls.h, with three differences. The program goes on after a misuse, as it
 * would with a GPU; only a kernel's fault is final. Each piece of work takes its predicted time, on
 * a timeline that the host shares. And there is no plan, but a ledger of the launches made.
 *
 * If the device's run is stopped when a call returns, the program cannot go on. */
#pragma once

#include "runtime/calls.h"
#include "simt/native.h"
#include "timing/timing.h"

/* A kernel, and the program that it is in. */
typedef struct {
    SimtProgram *program;
    const SimtFunction *function;
} NativeKernel;

/* The launches of one kernel from one line with one configuration, or the calls of a library. */
typedef struct {
    const char *name;
    NativeKernel kernel; /* NULLs for a library's call */
    uint32_t line;
    Dim3 grid, block;
    uint32_t dynamic_shared;
    uint64_t count;
    double seconds;        /* of all of them */
    SimtCounters counters; /* of all of them */
    bool has_fault;
    bool is_timed;              /* if not, `seconds` holds only the fixed cost of launching */
    TimingStep step;            /* of the latest launch to be predicted */
    uint64_t step_instructions; /* and what the interpreter counted for that one */
    uint64_t latest_instructions;
} LedgerEntry;

/* What the runtime asks of the front. */
typedef struct {
    /* The same kernel built with -G, its program added to the run; or NULLs. */
    NativeKernel (*debug_twin)(NativeKernel kernel, void *data);
    TimingResources (*resources_of)(NativeKernel kernel, void *data);
    /* Told of an entry's first launch, and again of one that has a fault, with memory as that
     * launch finds it. The fault is in its `first_block`. May be NULL. */
    void (*on_launch)(guint entry, NativeKernel kernel, const SimtLaunch *launch, void *data);
    void *data;
} NativeHooks;

/* `device` must outlast it. NULL, with an input error, if that cannot be modelled. */
Runtime *runtime_new_native(const Device *device, const SimtOptions *options,
                            const NativeHooks *hooks, GError **error);

/* The calls that take a kernel expect it to be in the program that was last chosen with this. */
void runtime_use_program(Runtime *runtime, SimtProgram *program);

/* The LedgerEntries, in the order first made. */
const GPtrArray *runtime_ledger(const Runtime *runtime);

/* The predicted time of all copies and sets. */
double runtime_transfer_seconds(const Runtime *runtime);

/* The host's place on the timeline. A front moves it on by the time that the host's own code takes,
 * and calls move it on by the time that they wait. */
double runtime_host_seconds(const Runtime *runtime);
void runtime_pass_time(Runtime *runtime, double seconds);

/* How often the host has waited for the device. What kernels print appears when it does. */
uint64_t runtime_host_waits(const Runtime *runtime);

/* Closes the pages of managed and pinned memory that work may still be using, so that the host
 * faults if it touches them; or with `opens_all`, opens every page. */
void runtime_guard_memory(Runtime *runtime, bool opens_all);

/* Judges such a fault, and opens the page. False if the address was not in a closed page. */
bool runtime_host_fault(Runtime *runtime, uint64_t address, bool writes);

/* cudaDeviceReset: frees all memory, and forgets a fault. */
void runtime_reset(Runtime *runtime);

WtMemory runtime_memory_kind(Runtime *runtime, uint64_t address);

/* cudaHostRegister and cudaHostUnregister. */
CudaError runtime_pin(Runtime *runtime, uint64_t address, uint64_t size, const char *name);
CudaError runtime_unpin(Runtime *runtime, uint64_t address);

/* For a call that does nothing here but name a stream, such as a hint or a callback. */
CudaError runtime_check_stream(Runtime *runtime, uint64_t stream);

/* A call that CUDA refuses: reports it on its line, and returns `error`. */
CudaError runtime_misuse(Runtime *runtime, CudaError error, Verdict kind, const char *advice,
                         const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The same for a failure that cannot change what is computed, which is only a warning. */
CudaError runtime_warn(Runtime *runtime, CudaError error, const char *advice, const char *message);

/* An array that a library's function uses: `rows` runs of `width` bytes, a pitch apart. */
typedef struct {
    const char *name; /* the parameter's */
    uint64_t address, width, rows, pitch;
    bool reads, writes;
} LibraryOperand;

enum { MAX_LIBRARY_OPERANDS = 3 };

/* Work that a library such as cuBLAS does on the device, and that the host computes here. */
typedef struct {
    const char *name;
    uint64_t stream;
    LibraryOperand operands[MAX_LIBRARY_OPERANDS]; /* those without a name are unused */
    double flops, flops_a_second; /* how many it does, and how fast a large call would go */
    bool continues;               /* it is a further part of the call before, as in a batch */
    TimingLimiter pipe;           /* the unit that does them */
    /* `bytes` has the start of each operand. A call with the same `settings` and operands must give
     * the same result, unless their size is 0. */
    void (*compute)(uint8_t *const *bytes, const void *settings);
    const void *settings;
    size_t settings_size;
} LibraryWork;

CudaError runtime_library_call(Runtime *runtime, const LibraryWork *work);
