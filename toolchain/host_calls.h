/* What a launcher can ask of the runtime. The headers in include/ write CUDA's calls in terms of
 * one undefined function, __wt_call, and runtime/launcher.c serves it. Its first argument is a
 * WtHostCall, and the others are 64-bit words. */
#pragma once

typedef enum {
    WT_HOST_ALLOCATE,         /* where to put the address, bytes */
    WT_HOST_ALLOCATE_MANAGED, /* the same */
    WT_HOST_FREE,             /* address */
    WT_HOST_COPY,             /* to, from, bytes */
    WT_HOST_SET,              /* to, value, bytes */
    WT_HOST_ALLOW_SHARED,     /* kernel, bytes */
    WT_HOST_CONFIGURE,  /* kernel, the grid's sides, the block's, shared bytes; returns a buffer */
    WT_HOST_LAUNCH,     /* that buffer with the arguments in it, stream */
    WT_HOST_NEW_STREAM, /* returns a handle */
    WT_HOST_WAIT,
    WT_HOST_LAST_ERROR,
    WT_HOST_GET_PROPERTY, /* a WtHostProperty; returns its value */
    WT_HOST_EXIT,         /* status */
    WT_HOST_UNSUPPORTED,  /* a string that says what */
} WtHostCall;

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
