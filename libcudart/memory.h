/* The structures with which CUDA describes memory, and the copies that take them. */
#pragma once

#include "libcudart/process.h"

/* The values of cudaMemcpyKind that are named here. */
enum { COPY_TO_DEVICE = 1, COPY_TO_HOST = 2, COPY_BY_ADDRESS = 4 };

typedef struct {
    size_t x, y, z;
} BoxSides; /* a cudaExtent or a cudaPos */

typedef struct {
    void *start;
    size_t pitch, width, height;
} PitchedPointer;

typedef struct {
    int bits[4];
    int kind;
} ChannelFormat;

/* What a cudaArray_t points at. Here it is rows of ordinary device memory. */
typedef struct {
    PitchedPointer rows;
    BoxSides extent; /* in elements, as it was asked for */
    size_t element_bytes;
    ChannelFormat format;
    unsigned flags;
} TextureArray;

typedef struct {
    const TextureArray *from_array;
    BoxSides from_position;
    PitchedPointer from;
    const TextureArray *to_array;
    BoxSides to_position;
    PitchedPointer to;
    BoxSides extent;
    int kind;
} BoxCopy; /* a cudaMemcpy3DParms */

/* A copy or a set of some slices, each a Transfer's rows. */
typedef struct {
    Transfer rows;
    uint64_t slices, to_step, from_step;
    enum { MOVE_COPY, MOVE_SET, MOVE_TO_SYMBOL, MOVE_FROM_SYMBOL } kind;
    uint64_t symbol_offset;
    int value;
} Move;

/* `bytes` in one piece. */
Move move_of(const void *to, const void *from, size_t bytes, int kind);
Move move_of_rows(const void *to, size_t to_pitch, const void *from, size_t from_pitch,
                  size_t width, size_t height, int kind);
Move move_of_box(const BoxCopy *copy);

/* A WorkFunction, whose data is a Move. */
CudaError move_run(Runtime *runtime, uint64_t stream, const void *data);

/* Makes the move, or with `is_async`, puts it on the stream. */
CudaError move_submit(Runtime *runtime, Move move, bool is_async, const void *stream);

/* Allocates memory, and names it after the first argument on the call's line. */
CudaError memory_allocate(Runtime *runtime, WtMemory kind, void **pointer, size_t size,
                          const void *stream);

/* Defines a call that makes `move`, and its Async form. The rest are its parameters. */
#define MOVE_CALLS(name, move, ...)                                     \
    CUDA_CALL(name, __VA_ARGS__)                                        \
    {                                                                   \
        return call_end(move_submit(CALL_BEGIN(), move, false, NULL));  \
    }                                                                   \
    CUDA_CALL(name##Async, __VA_ARGS__, void *stream)                   \
    {                                                                   \
        return call_end(move_submit(CALL_BEGIN(), move, true, stream)); \
    }
