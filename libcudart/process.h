/* The library that a whole program links to in place of CUDA's: runtime/'s front for native code.
 *
 * Each function has the name and the arguments that CUDA gives it, and passes them on. Around that:
 *
 * - modules.c finds the PTX that nvcc put in the program, when one of its kernels is first needed;
 * - places.c tells which line of the source makes a call, and what that line calls an array;
 * - clocks.c replaces the C library's clocks, so that they show the predicted device's time;
 * - signals.c explains a crash, shows progress, and answers Ctrl-C;
 * - process.c, which this header is for, holds the one simulated device and reports at the end.
 *
 * The library is built without CUDA's headers, so it declares the few structures that it needs.
 * A process has one device, so unlike the rest of warptutor it keeps its state in globals. */
#pragma once

#include "runtime/native.h"

/* Starts the definition of a function that the library exports. */
#define EXPORT(type, name, ...)                                    \
    __attribute__((visibility("default"))) type name(__VA_ARGS__); \
    type name(__VA_ARGS__)
#define CUDA_CALL(name, ...) EXPORT(CudaError, name, __VA_ARGS__)

/* Every call is `return call_end(runtime_something(CALL_BEGIN(), ...))`, or comes to that. Between
 * the two, the calling thread has the device to itself and the program's clocks stand still. */
#define CALL_BEGIN() call_begin(__builtin_return_address(0), 0)

/* The call is on `line`, or if that is 0, on the line that `caller` or one of its callers is in. */
Runtime *call_begin(const void *caller, uint32_t line);
CudaError call_end(CudaError result);

/* Ends something that is no call of CUDA's, and so has no error to return or to remember. */
void call_leave(void);

/* The line of the call that has begun. */
uint32_t call_line(void);

/* Counts all the time since the call before, if that too was made with this. A short time between
 * calls is otherwise dropped, as it is mostly the cost of coming back from the interpreter. */
void call_marks_time(void);

/* Reports that something is not supported, and ends the program. It is for within a call. */
_Noreturn void call_refuse(const char *what);

/* Runs the program's own code from within a call. */
void call_back(void (*function)(const void *data), const void *data);

/* Refuses a call that was given a null pointer. */
CudaError call_null_pointer(Runtime *runtime);

const Device *process_device(void);

/* Prints the report, or writes it for `exec`, unless that has been done. It is for within a call.
 * Returns the verdict. */
Verdict process_report(bool was_interrupted);

/* Whether the device has been started, and by this very process and not one that it forked from. */
bool process_is_started(void);

/* Has the running launch stop soon. Safe in a signal handler. */
void process_cancel(void);

/* Work for a stream. `data` is plain bytes, so that a graph can keep a copy. */
typedef CudaError WorkFunction(Runtime *runtime, uint64_t stream, const void *data);

typedef struct {
    WorkFunction *run;
    const void *data;
    size_t size;
} StreamJob;

/* In graphs.c: does the work now, or adds it to the graph that the stream is capturing. */
CudaError work_submit(Runtime *runtime, uint64_t stream, StreamJob work);

static inline uint64_t address_of(const void *pointer)
{
    return (uintptr_t)pointer;
}

static inline void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
