/* CUDA's calls, for a front to pass on. Addresses and handles are 64-bit words.
 *
 * A call that is misused adds a finding on its line and returns the error that CUDA does. The
 * program then goes on for a little while, so that it can see the error and print it, but no more
 * kernels run and no later finding is kept, since that would only be a symptom. */
#pragma once

#include "runtime/runtime.h"
#include "simt/host.h"
#include "toolchain/host_calls.h"

/* Like WT_ERRORS, for those that only a native program can meet or name. */
#define NATIVE_ERRORS(X)                                                                          \
    X(MEMORY_ALLOCATION, MemoryAllocation, 2, "out of memory")                                    \
    X(INITIALIZATION, InitializationError, 3, "initialization error")                             \
    X(INVALID_CONFIGURATION, InvalidConfiguration, 9, "invalid configuration argument")           \
    X(INVALID_DEVICE_POINTER, InvalidDevicePointer, 17, "invalid device pointer")                 \
    X(INVALID_CHANNEL, InvalidChannelDescriptor, 20, "invalid channel descriptor")                \
    X(INVALID_FILTER, InvalidFilterSetting, 26,                                                   \
      "linear filtering not supported for non-float type")                                        \
    X(INVALID_FUNCTION, InvalidDeviceFunction, 98, "invalid device function")                     \
    X(NO_DEVICE, NoDevice, 100, "no CUDA-capable device is detected")                             \
    X(OUT_OF_RESOURCES, LaunchOutOfResources, 701, "too many resources requested for launch")     \
    X(ALREADY_REGISTERED, HostMemoryAlreadyRegistered, 712,                                       \
      "part or all of the requested memory range is already mapped")                              \
    X(NOT_REGISTERED, HostMemoryNotRegistered, 713,                                               \
      "pointer does not correspond to a registered memory region")                                \
    X(LAUNCH_FAILURE, LaunchFailure, 719, "unspecified launch failure")                           \
    X(CAPTURE_UNSUPPORTED, StreamCaptureUnsupported, 900,                                         \
      "operation not permitted when stream is capturing")                                         \
    X(CAPTURE_INVALIDATED, StreamCaptureInvalidated, 901,                                         \
      "operation failed due to a previous error during capture")                                  \
    X(CAPTURE_UNJOINED, StreamCaptureUnjoined, 904, "capturing stream has unjoined work")         \
    X(ILLEGAL_STATE, IllegalState, 401, "the operation cannot be performed in the present state") \
    X(UNKNOWN, Unknown, 999, "unknown error")

#define AS_ENUM(id, name, value, text) CUDA_##id = (value),
typedef enum { CUDA_SUCCESS, WT_ERRORS(AS_ENUM) NATIVE_ERRORS(AS_ENUM) } CudaError;
#undef AS_ENUM

/* What cudaGetErrorName and cudaGetErrorString say. */
const char *runtime_error_name(CudaError error);
const char *runtime_error_text(CudaError error);

/* A front starts each call with the first of these, which says what line of the source makes it and
 * returns `runtime`. It passes the call's result through the second, which remembers an error, and
 * puts an earlier kernel's fault in its place once the host has waited for that kernel. */
Runtime *runtime_begin_call(Runtime *runtime, uint32_t line);
CudaError runtime_end_call(Runtime *runtime, CudaError result);

/* Checks a load or a store that the host is about to make. */
void runtime_host_access(Runtime *runtime, const SimtHostAccess *access);

/* Adds what only the end of the program shows. */
void runtime_end_program(Runtime *runtime);

CudaError runtime_last_error(Runtime *runtime, bool clears);
CudaError runtime_choose_device(Runtime *runtime, int32_t device);

/* One of the device's figures, by its WtHostProperty; or 0. */
uint32_t runtime_property(const Runtime *runtime, uint64_t property);

/* memory.c */

/* Stores a call's result of up to 8 bytes, as the host would, where the caller asked for it. */
CudaError runtime_give(Runtime *runtime, uint64_t address, uint32_t size, uint64_t value);

/* `variable` is the pointer that will hold the address, and names the memory; it may be NULL.
 * `stream` matters only to stream-ordered memory. */
CudaError runtime_allocate(Runtime *runtime, WtMemory kind, uint64_t size, uint64_t stream,
                           const PtxSourceName *variable, uint64_t *address);

/* `kind` says which call frees it: free, cudaFreeHost, cudaFree or cudaFreeAsync. */
CudaError runtime_release(Runtime *runtime, WtMemory kind, uint64_t address, uint64_t stream);

/* What a copy or a set covers: `rows` runs of `width` bytes, each a pitch after the one before. */
typedef struct {
    uint64_t to, from;
    uint64_t width, rows, to_pitch, from_pitch;
    uint32_t direction; /* a cudaMemcpyKind */
    bool is_async;
    uint64_t stream;
} Transfer;

CudaError runtime_copy(Runtime *runtime, const Transfer *transfer);

/* The symbol is in `to` or in `from`: the address that host code gets by naming the variable. */
CudaError runtime_copy_symbol(Runtime *runtime, Transfer transfer, bool is_target, uint64_t offset);

/* `value` is as the caller wrote it, before it was turned into a byte. */
CudaError runtime_set(Runtime *runtime, const Transfer *transfer, double value);

CudaError runtime_find_symbol(Runtime *runtime, uint64_t symbol, uint64_t *address, uint64_t *size);
CudaError runtime_device_pointer(Runtime *runtime, uint64_t pinned, uint64_t *address);

/* launch.c */

/* Lets a kernel have more dynamic shared memory than a block gets unasked. */
CudaError runtime_allow_shared(Runtime *runtime, const SimtFunction *kernel, uint32_t bytes);

uint64_t runtime_most_dynamic_shared(const Runtime *runtime, const SimtFunction *kernel);

CudaError runtime_launch(Runtime *runtime, SimtLaunch launch, uint64_t stream);

/* How many such blocks one SM holds at once. */
uint32_t runtime_resident_blocks(Runtime *runtime, const SimtFunction *kernel, uint32_t threads,
                                 uint64_t dynamic_shared);

/* The largest block, of at most `most_threads` unless that is 0, that fills an SM best. */
uint32_t runtime_best_block(Runtime *runtime, const SimtFunction *kernel, uint64_t dynamic_shared,
                            uint32_t most_threads);

/* streams.c */

/* Unless a front knows that the program makes no stream, it calls this before any launch. */
void runtime_expect_streams(Runtime *runtime);

uint64_t runtime_create_stream(Runtime *runtime, uint32_t flags);
uint64_t runtime_create_event(Runtime *runtime, uint32_t flags);
CudaError runtime_destroy_stream(Runtime *runtime, uint64_t stream);
CudaError runtime_destroy_event(Runtime *runtime, uint64_t event);
CudaError runtime_record_event(Runtime *runtime, uint64_t event, uint64_t stream);
CudaError runtime_wait_for_event(Runtime *runtime, uint64_t stream, uint64_t event);
CudaError runtime_elapsed_time(Runtime *runtime, uint64_t start, uint64_t stop,
                               float *milliseconds);

/* With `only_asks`, these are the queries, which return CUDA_NOT_READY in place of waiting. */
CudaError runtime_synchronise_stream(Runtime *runtime, uint64_t stream, bool only_asks);
CudaError runtime_synchronise_event(Runtime *runtime, uint64_t event, bool only_asks);
CudaError runtime_synchronise(Runtime *runtime);
