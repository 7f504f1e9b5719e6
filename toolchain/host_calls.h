/* What a launcher can ask of the runtime. The headers in include/ write CUDA's calls in terms of
 * one undefined function, __wt_call, and runtime/launcher.c serves it. Its first argument is a
 * WtHostCall, and the others are 64-bit words. It returns a cudaError_t, unless noted otherwise. An
 * argument in brackets is an address to put a result at. */
#pragma once

typedef enum {
    WT_HOST_ALLOCATE,       /* [address], bytes, a WtMemory, stream */
    WT_HOST_FREE,           /* address, a WtMemory, stream */
    WT_HOST_COPY,           /* to, from, bytes, a cudaMemcpyKind, whether it is Async, stream */
    WT_HOST_COPY_TO_SYMBOL, /* the same, and an offset */
    WT_HOST_COPY_FROM_SYMBOL,
    WT_HOST_SET,  /* to, the bits of a double, bytes, unused, whether it is Async, stream */
    WT_HOST_ROWS, /* to's pitch, from's, rows: makes the next copy or set two-dimensional */
    WT_HOST_SYMBOL_ADDRESS,  /* [address], symbol */
    WT_HOST_SYMBOL_SIZE,     /* [bytes], symbol */
    WT_HOST_DEVICE_POINTER,  /* [address], pinned memory */
    WT_HOST_ALLOW_SHARED,    /* kernel, bytes */
    WT_HOST_RESIDENT_BLOCKS, /* [blocks], kernel, threads, shared bytes */
    WT_HOST_BEST_BLOCK,      /* [blocks], [threads], kernel, shared bytes, most threads */
    WT_HOST_CONFIGURE, /* kernel, the grid's sides, the block's, shared bytes; returns a buffer */
    WT_HOST_LAUNCH,    /* that buffer, stream, pointers to arguments or 0, whether cooperative */
    WT_HOST_DESTROY_STREAM, /* stream */
    WT_HOST_SYNCHRONISE_STREAM,
    WT_HOST_QUERY_STREAM,
    WT_HOST_CREATE_EVENT,  /* [event], flags */
    WT_HOST_DESTROY_EVENT, /* event */
    WT_HOST_SYNCHRONISE_EVENT,
    WT_HOST_QUERY_EVENT,
    WT_HOST_RECORD_EVENT,   /* event, stream */
    WT_HOST_WAIT_FOR_EVENT, /* stream, event */
    WT_HOST_ELAPSED_TIME,   /* [milliseconds], start, stop */
    WT_HOST_SYNCHRONISE,
    WT_HOST_CHOOSE_DEVICE, /* its number */
    WT_HOST_LAST_ERROR,    /* whether to clear it */
    WT_HOST_GET_PROPERTY,  /* a WtHostProperty; returns its value */
    WT_HOST_EXIT,          /* status */
    WT_HOST_UNSUPPORTED,   /* a string that says what */
} WtHostCall;

/* Each kind of memory has its own calls to allocate and free it. */
typedef enum {
    WT_MEMORY_PAGEABLE, /* malloc's, the stack and the host's variables */
    WT_MEMORY_PINNED,
    WT_MEMORY_MANAGED,
    WT_MEMORY_DEVICE,
    WT_MEMORY_STREAM_ORDERED, /* cudaMallocAsync's */
    WT_MEMORY_KERNEL_HEAP,    /* from a malloc in a kernel */
} WtMemory;

/* The errors that a call can return: name, value, and what cudaGetErrorString says. */
#define WT_ERRORS(X)                                                                            \
    X(INVALID_VALUE, InvalidValue, 1, "invalid argument")                                       \
    X(INVALID_PITCH, InvalidPitchValue, 12, "invalid pitch argument")                           \
    X(INVALID_SYMBOL, InvalidSymbol, 13, "invalid device symbol")                               \
    X(INVALID_DIRECTION, InvalidMemcpyDirection, 21, "invalid copy direction for memcpy")       \
    X(INVALID_DEVICE, InvalidDevice, 101, "invalid device ordinal")                             \
    X(INVALID_HANDLE, InvalidResourceHandle, 400, "invalid resource handle")                    \
    X(NOT_READY, NotReady, 600, "device not ready")                                             \
    X(ILLEGAL_ADDRESS, IllegalAddress, 700, "an illegal memory access was encountered")         \
    X(ASSERT, Assert, 710, "device-side assert triggered")                                      \
    X(MISALIGNED, MisalignedAddress, 716, "misaligned address")                                 \
    X(TOO_MANY_BLOCKS, CooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    X(NOT_SUPPORTED, NotSupported, 801, "operation not supported")

typedef enum {
    WT_HOST_PROPERTY_MAJOR,
    WT_HOST_PROPERTY_MINOR,
    WT_HOST_PROPERTY_SMS,
    WT_HOST_PROPERTY_MAX_THREADS_PER_BLOCK,
    WT_HOST_PROPERTY_MAX_THREADS_PER_SM,
    WT_HOST_PROPERTY_REGISTERS_PER_SM,
    WT_HOST_PROPERTY_SHARED_PER_BLOCK,
    WT_HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN,
    WT_HOST_PROPERTY_SHARED_PER_SM,
    WT_HOST_PROPERTY_COUNT,
} WtHostProperty;
