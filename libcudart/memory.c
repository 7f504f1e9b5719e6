/* The calls that allocate, free, copy and set memory. */
#include "libcudart/memory.h"

#include "libcudart/graphs.h"
#include "libcudart/modules.h"
#include "libcudart/places.h"

enum { PITCH_UNIT = 512 };

/* ---- Allocating and freeing ---- */

/* Has findings call the host's ordinary memory what this call's argument does. */
static void name_host_memory(Runtime *runtime, uint32_t argument)
{
    const char *name = places_argument_name(call_line(), argument);
    simt_native_name_host(runtime_device(runtime), name ? name : "a pointer");
}

CudaError memory_allocate(Runtime *runtime, WtMemory kind, void **pointer, size_t size,
                          const void *stream)
{
    if (!pointer)
        return call_null_pointer(runtime);
    if (kind == WT_MEMORY_STREAM_ORDERED && capture_of_stream(address_of(stream)))
        call_refuse("cudaMallocAsync in a graph");
    const PtxSourceName variable = { .name = places_argument_name(call_line(), 0) };
    uint64_t address = 0;
    const CudaError error = runtime_allocate(runtime, kind, size, address_of(stream),
                                             variable.name ? &variable : NULL, &address);
    *pointer = pointer_to(address);
    return error;
}

static CudaError release(Runtime *runtime, WtMemory kind, void *pointer, const void *stream)
{
    if (kind == WT_MEMORY_STREAM_ORDERED && capture_of_stream(address_of(stream)))
        call_refuse("cudaFreeAsync in a graph");
    name_host_memory(runtime, 0);
    return runtime_release(runtime, kind, address_of(pointer), address_of(stream));
}

CUDA_CALL(cudaMalloc, void **pointer, size_t size)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_DEVICE, pointer, size, NULL));
}

CUDA_CALL(cudaMallocAsync, void **pointer, size_t size, void *stream)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_STREAM_ORDERED, pointer, size, stream));
}

CUDA_CALL(cudaMallocFromPoolAsync, void **pointer, size_t size, G_GNUC_UNUSED void *pool,
          void *stream)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_STREAM_ORDERED, pointer, size, stream));
}

CUDA_CALL(cudaMallocManaged, void **pointer, size_t size, G_GNUC_UNUSED unsigned flags)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_MANAGED, pointer, size, NULL));
}

CUDA_CALL(cudaMallocHost, void **pointer, size_t size)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_PINNED, pointer, size, NULL));
}

CUDA_CALL(cudaHostAlloc, void **pointer, size_t size, G_GNUC_UNUSED unsigned flags)
{
    return call_end(memory_allocate(CALL_BEGIN(), WT_MEMORY_PINNED, pointer, size, NULL));
}

static CudaError allocate_rows(Runtime *runtime, void **pointer, size_t *pitch, size_t width,
                               size_t rows)
{
    if (!pitch)
        return call_null_pointer(runtime);
    *pitch = (width + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    size_t size = 0;
    if (!g_size_checked_mul(&size, *pitch, rows))
        size = SIZE_MAX;
    return memory_allocate(runtime, WT_MEMORY_DEVICE, pointer, size, NULL);
}

CUDA_CALL(cudaMallocPitch, void **pointer, size_t *pitch, size_t width, size_t height)
{
    return call_end(allocate_rows(CALL_BEGIN(), pointer, pitch, width, height));
}

CUDA_CALL(cudaMalloc3D, PitchedPointer *box, BoxSides extent)
{
    Runtime *runtime = CALL_BEGIN();
    if (!box)
        return call_end(call_null_pointer(runtime));
    *box = (PitchedPointer){ .width = extent.x, .height = extent.y };
    return call_end(
        allocate_rows(runtime, &box->start, &box->pitch, extent.x, extent.y * extent.z));
}

CUDA_CALL(cudaFree, void *pointer)
{
    return call_end(release(CALL_BEGIN(), WT_MEMORY_DEVICE, pointer, NULL));
}

CUDA_CALL(cudaFreeAsync, void *pointer, void *stream)
{
    return call_end(release(CALL_BEGIN(), WT_MEMORY_STREAM_ORDERED, pointer, stream));
}

CUDA_CALL(cudaFreeHost, void *pointer)
{
    return call_end(release(CALL_BEGIN(), WT_MEMORY_PINNED, pointer, NULL));
}

CUDA_CALL(cudaHostRegister, void *pointer, size_t size, G_GNUC_UNUSED unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    const char *name = places_argument_name(call_line(), 0);
    return call_end(
        runtime_pin(runtime, address_of(pointer), size, name ? name : "(registered memory)"));
}

CUDA_CALL(cudaHostUnregister, void *pointer)
{
    return call_end(runtime_unpin(CALL_BEGIN(), address_of(pointer)));
}

CUDA_CALL(cudaHostGetDevicePointer, void **pointer, void *pinned, G_GNUC_UNUSED unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    if (!pointer)
        return call_end(call_null_pointer(runtime));
    uint64_t address = 0;
    name_host_memory(runtime, 1);
    const CudaError error = runtime_device_pointer(runtime, address_of(pinned), &address);
    if (!error)
        *pointer = pointer_to(address);
    return call_end(error);
}

/* ---- Questions and hints ---- */

CUDA_CALL(cudaMemGetInfo, size_t *available, size_t *total)
{
    const SimtRun *run = runtime_device(CALL_BEGIN());
    const size_t size = (size_t)process_device()->memory_bytes;
    if (available)
        *available = size - run->allocated;
    if (total)
        *total = size;
    return call_end(CUDA_SUCCESS);
}

typedef struct {
    enum { MEMORY_UNREGISTERED, MEMORY_HOST, MEMORY_DEVICE, MEMORY_MANAGED } type;
    int device;
    const void *on_device, *on_host;
} PointerAttributes;

CUDA_CALL(cudaPointerGetAttributes, PointerAttributes *attributes, const void *pointer)
{
    enum { NO_DEVICE = -2 };
    Runtime *runtime = CALL_BEGIN();
    if (!attributes)
        return call_end(call_null_pointer(runtime));
    const WtMemory kind = runtime_memory_kind(runtime, address_of(pointer));
    *attributes =
        kind == WT_MEMORY_PAGEABLE
            ? (PointerAttributes){ MEMORY_UNREGISTERED, NO_DEVICE, NULL, pointer }
        : kind == WT_MEMORY_PINNED  ? (PointerAttributes){ MEMORY_HOST, 0, pointer, pointer }
        : kind == WT_MEMORY_MANAGED ? (PointerAttributes){ MEMORY_MANAGED, 0, pointer, pointer }
                                    : (PointerAttributes){ MEMORY_DEVICE, 0, pointer, NULL };
    return call_end(CUDA_SUCCESS);
}

/* Managed memory lies in one place here, so a hint about where to keep it is only checked. Its last
 * arguments differ between versions of CUDA, and are not read. */
static CudaError check_hint(Runtime *runtime, const void *pointer)
{
    if (runtime_memory_kind(runtime, address_of(pointer)) == WT_MEMORY_MANAGED)
        return CUDA_SUCCESS;
    return runtime_warn(runtime, CUDA_INVALID_VALUE, "Allocate it with cudaMallocManaged.",
                        "This hint is about memory that is not managed.");
}

#define HINT(name)                                          \
    CUDA_CALL(name, const void *pointer)                    \
    {                                                       \
        return call_end(check_hint(CALL_BEGIN(), pointer)); \
    }
HINT(cudaMemPrefetchAsync)
HINT(cudaMemPrefetchAsync_v2)
HINT(cudaMemAdvise)
HINT(cudaMemAdvise_v2)

CUDA_CALL(cudaStreamAttachMemAsync, G_GNUC_UNUSED void *stream, const void *pointer)
{
    return call_end(check_hint(CALL_BEGIN(), pointer));
}

/* There is one pool, and its settings say only how soon freed memory goes back to the system. */
CUDA_CALL(cudaDeviceGetDefaultMemPool, const void **pool, int device)
{
    Runtime *runtime = CALL_BEGIN();
    if (!pool)
        return call_end(call_null_pointer(runtime));
    *pool = runtime;
    return call_end(runtime_choose_device(runtime, device));
}

CUDA_CALL(cudaMemPoolSetAttribute, const void *pool)
{
    return call_end(pool == CALL_BEGIN() ? CUDA_SUCCESS : CUDA_INVALID_VALUE);
}

CUDA_CALL(cudaMemPoolTrimTo, const void *pool)
{
    return call_end(pool == CALL_BEGIN() ? CUDA_SUCCESS : CUDA_INVALID_VALUE);
}

/* ---- Copies and sets ---- */

Move move_of_rows(const void *to, size_t to_pitch, const void *from, size_t from_pitch,
                  size_t width, size_t height, int kind)
{
    return (Move){ .rows = { address_of(to), address_of(from), width, height, to_pitch, from_pitch,
                             .direction = (uint32_t)kind },
                   .slices = 1 };
}

Move move_of(const void *to, const void *from, size_t bytes, int kind)
{
    return move_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

/* Where one end of a copy starts. A position in a cudaArray is in elements, and otherwise in bytes.
 */
static PitchedPointer corner_of(const TextureArray *array, PitchedPointer rows, BoxSides at)
{
    rows = array ? array->rows : rows;
    rows.start = pointer_to(address_of(rows.start) + (at.z * rows.height + at.y) * rows.pitch +
                            at.x * (array ? array->element_bytes : 1));
    return rows;
}

Move move_of_box(const BoxCopy *copy)
{
    const PitchedPointer to = corner_of(copy->to_array, copy->to, copy->to_position);
    const PitchedPointer from = corner_of(copy->from_array, copy->from, copy->from_position);
    const TextureArray *array = copy->to_array ? copy->to_array : copy->from_array;
    const size_t width = copy->extent.x * (array ? array->element_bytes : 1);
    const bool is_one_row = copy->extent.y == 1 && copy->extent.z == 1;
    Move move = move_of_rows(to.start, is_one_row ? width : to.pitch, from.start,
                             is_one_row ? width : from.pitch, width, copy->extent.y, copy->kind);
    move.slices = copy->extent.z;
    move.to_step = to.pitch * to.height;
    move.from_step = from.pitch * from.height;
    return move;
}

static void name_ends(Runtime *runtime, const Move *move)
{
    const bool is_target_named =
        move->kind != MOVE_COPY ||
        (runtime_memory_kind(runtime, move->rows.to) == WT_MEMORY_PAGEABLE &&
         move->rows.direction != COPY_TO_HOST);
    modules_need_variable(pointer_to(move->rows.to));
    modules_need_variable(pointer_to(move->rows.from));
    name_host_memory(runtime, is_target_named ? 0 : move->rows.rows > 1 ? 2 : 1);
}

CudaError move_run(Runtime *runtime, uint64_t stream, const void *data)
{
    const Move *move = data;
    Transfer rows = move->rows;
    rows.stream = stream;
    name_ends(runtime, move);
    if (move->kind == MOVE_TO_SYMBOL || move->kind == MOVE_FROM_SYMBOL)
        return runtime_copy_symbol(runtime, rows, move->kind == MOVE_TO_SYMBOL,
                                   move->symbol_offset);
    CudaError error = CUDA_SUCCESS;
    for (uint64_t slice = 0; slice < move->slices && !error; slice++) {
        error = move->kind == MOVE_SET ? runtime_set(runtime, &rows, move->value)
                                       : runtime_copy(runtime, &rows);
        rows.to += move->to_step;
        rows.from += move->from_step;
    }
    return error;
}

CudaError move_submit(Runtime *runtime, Move move, bool is_async, const void *stream)
{
    move.rows.is_async = is_async;
    return work_submit(runtime, address_of(stream), (StreamJob){ move_run, &move, sizeof move });
}

static Move move_of_symbol(bool is_target, const void *to, const void *from, size_t bytes,
                           size_t offset, int kind)
{
    Move move = move_of(to, from, bytes, kind);
    move.kind = is_target ? MOVE_TO_SYMBOL : MOVE_FROM_SYMBOL;
    move.symbol_offset = offset;
    return move;
}

static Move move_of_set(const void *to, size_t pitch, int value, BoxSides extent, size_t slice_rows)
{
    Move move = move_of_rows(to, pitch, NULL, pitch, extent.x, extent.y, 0);
    move.kind = MOVE_SET;
    move.value = value;
    move.slices = extent.z;
    move.to_step = pitch * slice_rows;
    return move;
}

MOVE_CALLS(cudaMemcpy, move_of(to, from, bytes, kind), void *to, const void *from, size_t bytes,
           int kind)
MOVE_CALLS(cudaMemcpy2D, move_of_rows(to, to_pitch, from, from_pitch, width, height, kind),
           void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
           size_t height, int kind)
MOVE_CALLS(cudaMemcpy3D, move_of_box(copy), const BoxCopy *copy)
MOVE_CALLS(cudaMemcpyPeer, move_of(to, from, bytes, COPY_BY_ADDRESS), void *to,
           G_GNUC_UNUSED int to_device, const void *from, G_GNUC_UNUSED int from_device,
           size_t bytes)
MOVE_CALLS(cudaMemcpyToSymbol, move_of_symbol(true, symbol, from, bytes, offset, kind),
           const void *symbol, const void *from, size_t bytes, size_t offset, int kind)
MOVE_CALLS(cudaMemcpyFromSymbol, move_of_symbol(false, to, symbol, bytes, offset, kind), void *to,
           const void *symbol, size_t bytes, size_t offset, int kind)
MOVE_CALLS(cudaMemset, move_of_set(to, bytes, value, (BoxSides){ bytes, 1, 1 }, 1), void *to,
           int value, size_t bytes)
MOVE_CALLS(cudaMemset2D, move_of_set(to, pitch, value, (BoxSides){ width, height, 1 }, height),
           void *to, size_t pitch, int value, size_t width, size_t height)
MOVE_CALLS(cudaMemset3D, move_of_set(to.start, to.pitch, value, extent, to.height),
           PitchedPointer to, int value, BoxSides extent)

static CudaError find_symbol(Runtime *runtime, const void *symbol, bool wants_size,
                             uint64_t *result)
{
    uint64_t address = 0, size = 0;
    modules_need_variable(symbol);
    const CudaError error = result
                                ? runtime_find_symbol(runtime, address_of(symbol), &address, &size)
                                : call_null_pointer(runtime);
    if (result && !error)
        *result = wants_size ? size : address;
    return error;
}

CUDA_CALL(cudaGetSymbolAddress, uint64_t *address, const void *symbol)
{
    return call_end(find_symbol(CALL_BEGIN(), symbol, false, address));
}

CUDA_CALL(cudaGetSymbolSize, uint64_t *size, const void *symbol)
{
    return call_end(find_symbol(CALL_BEGIN(), symbol, true, size));
}
