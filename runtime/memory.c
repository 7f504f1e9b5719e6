/* Allocating, freeing, copying and setting memory, and the variables that both sides name.
 *
 * Which copies a GPU refuses, and which of them the host waits for, follows what an H100 does;
 * tests/cases/runtime has the recording. */
#include "runtime/state.h"
#include "simt/footprint.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The values of cudaMemcpyKind. */
enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, BY_ADDRESS };

/* How much of an array a copy or a set covered. */
typedef struct {
    bool is_set;
    uint32_t line, offset, size;
    uint32_t fraction; /* 4 if it covered just a quarter of what it could have; or 0 */
    bool is_exact;     /* that is the size of an element, and both ends had the same room */
    bool continues;    /* it begins where the one before it ended, as the chunks of an array do */
    bool leaves_unwritten;
} Coverage;

/* What the runtime knows of an array. Most of it is about uses that are legal, and yet often a
 * slip; those are reported only if the run goes wrong. */
typedef struct {
    const Array *array;
    WtMemory kind;
    uint32_t element_size;  /* of the pointer that was given its address; or 0 */
    bool is_host_written;   /* so a plan must carry its bytes */
    uint32_t shadow_line;   /* where the host took its own copy of a variable for the device's */
    bool is_shadow_written; /* or else read */
    bool is_read_back;      /* the host has used what it wrote there */
    uint32_t odd_set_line;  /* where a cudaMemset was given `odd_value` */
    double odd_value;
    Coverage furthest; /* the copy or set that reached furthest into the array */
} Memory;

GHashTable *memories_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static Memory *memory_of(const Runtime *runtime, const Array *array)
{
    Memory *memory = g_hash_table_lookup(runtime->memories, array);
    if (memory)
        return memory;
    memory = g_new0(Memory, 1);
    memory->array = array;
    memory->kind = array->space == SPACE_HOST || array->space == SPACE_LOCAL ? WT_MEMORY_PAGEABLE
                   : array->space == SPACE_MANAGED                           ? WT_MEMORY_MANAGED
                   : array->is_allocated                                     ? WT_MEMORY_KERNEL_HEAP
                                                                             : WT_MEMORY_DEVICE;
    g_hash_table_insert(runtime->memories, (gpointer)array, memory);
    return memory;
}

static WtMemory kind_of(const Runtime *runtime, const Array *array)
{
    return memory_of(runtime, array)->kind;
}

static bool is_on_device(WtMemory kind)
{
    return kind >= WT_MEMORY_DEVICE;
}

/* Only a run that holds every byte and runs every block can judge what is done with memory. */
static bool is_whole_run(const Runtime *runtime)
{
    return !runtime->device->options.is_dry && !runtime->device->options.sampling;
}

/* Whether the bytes that work touches must be noted, because something may race with it. */
static bool is_tracked(const Runtime *runtime)
{
    return runtime->may_overlap && is_whole_run(runtime);
}

static const struct {
    const char *noun, *freed_by;
} kinds[] = {
    [WT_MEMORY_PAGEABLE] = { "the host's memory", "free" },
    [WT_MEMORY_PINNED] = { "pinned memory", "cudaFreeHost" },
    [WT_MEMORY_MANAGED] = { "managed memory", "cudaFree" },
    [WT_MEMORY_DEVICE] = { "device memory", "cudaFree" },
    [WT_MEMORY_STREAM_ORDERED] = { "device memory", "cudaFreeAsync" },
    [WT_MEMORY_KERNEL_HEAP] = { "from a malloc in a kernel", "free in a kernel" },
};

CudaError runtime_give(Runtime *runtime, uint64_t address, uint32_t size, uint64_t value)
{
    if (!address)
        return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS,
                              "Pass the address of a variable, as in cudaMalloc(&pointer, bytes).",
                              "This call is given a null pointer to put its result at.");
    if (simt_run_finished(runtime->device))
        simt_memory_write(runtime->device, address, size, value);
    return CUDA_SUCCESS;
}

/* Work on a stream that counts as a write to all of an array: its allocation or its release. */
static void claim_whole(Runtime *runtime, Stream *stream, Array *array, const char *what)
{
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    stream_begin_work(runtime, stream, what);
    if (is_tracked(runtime))
        byte_set_add(simt_footprint_use(footprint, array, BYTE_WRITE, runtime->line), 0,
                     array->size);
    stream_end_work(runtime, stream, footprint);
}

static Space space_of(WtMemory kind)
{
    if (kind == WT_MEMORY_PAGEABLE)
        return SPACE_HOST;
    return is_on_device(kind) ? SPACE_GLOBAL : SPACE_MANAGED;
}

static void set_kind(Runtime *runtime, Array *array, WtMemory kind)
{
    memory_of(runtime, array)->kind = kind;
    array->is_pinned = kind == WT_MEMORY_PINNED;
    runtime->may_overlap |= array->space == SPACE_MANAGED;
}

uint64_t runtime_add_buffer(Runtime *runtime, const SimtBuffer *buffer, RuntimeMemory kind)
{
    static const WtMemory as_allocated[] = { [RUNTIME_DEVICE] = WT_MEMORY_DEVICE,
                                             [RUNTIME_PAGEABLE] = WT_MEMORY_PAGEABLE,
                                             [RUNTIME_PINNED] = WT_MEMORY_PINNED,
                                             [RUNTIME_MANAGED] = WT_MEMORY_MANAGED };
    Array *array = run_add_buffer(runtime->device, space_of(as_allocated[kind]), buffer);
    set_kind(runtime, array, as_allocated[kind]);
    if (runtime->device->options.is_dry && kind != RUNTIME_DEVICE)
        run_stop(runtime->device, VERDICT_UNSUPPORTED, 0, NULL,
                 "A launcher can be repeated on a GPU only if all its arrays are device memory, "
                 "and %s is %s.",
                 buffer->name, kinds[as_allocated[kind]].noun);
    return array->base;
}

CudaError runtime_allocate(Runtime *runtime, WtMemory kind, uint64_t size, uint64_t stream,
                           const PtxSourceName *variable, uint64_t *address)
{
    const Space space = space_of(kind);
    Stream *queue = stream_find(runtime, stream);
    *address = 0;
    if (!queue)
        return CUDA_INVALID_HANDLE;
    if (size == 0 && kind != WT_MEMORY_PAGEABLE)
        return CUDA_SUCCESS;
    if (runtime->ledger && size > runtime->device_bytes - runtime->device->allocated) {
        g_autofree char *message = g_strdup_printf("The %s has no room for %" PRIu64 " more bytes.",
                                                   runtime->device->options.device.name, size);
        return runtime_warn(
            runtime, CUDA_MEMORY_ALLOCATION,
            size >> 63 ? "A negative int becomes such a size. Work sizes out as size_t." : NULL,
            message);
    }
    Array *array =
        simt_memory_allocate(runtime->device, space, size, variable ? variable->name : NULL);
    if (!array)
        return CUDA_SUCCESS;
    *address = array->base;
    set_kind(runtime, array, kind);
    memory_of(runtime, array)->element_size = variable ? variable->element_size : 0;
    if (kind == WT_MEMORY_STREAM_ORDERED)
        claim_whole(runtime, queue, array, "the cudaMallocAsync");
    if (space != SPACE_HOST)
        runtime_record(runtime,
                       (RuntimeStep){ .kind = STEP_ALLOCATE, .to = array->base, .size = size });
    return CUDA_SUCCESS;
}

static bool can_free(WtMemory call, WtMemory kind)
{
    if (kind == WT_MEMORY_DEVICE || kind == WT_MEMORY_STREAM_ORDERED)
        return is_on_device(call);
    return call == (kind == WT_MEMORY_MANAGED ? WT_MEMORY_DEVICE : kind);
}

static CudaError refuse_free(Runtime *runtime, WtMemory call, const Array *array)
{
    const WtMemory kind = kind_of(runtime, array);
    g_autofree char *advice = g_strdup_printf("Free it with %s.", kinds[kind].freed_by);
    g_autofree char *deed =
        g_strdup_printf("The %s calls %s on %s, which is %s", run_host_noun(runtime->device),
                        kinds[call].freed_by, array->source.name, kinds[kind].noun);
    if (call == WT_MEMORY_PAGEABLE) {
        run_stop(runtime->device, VERDICT_OUT_OF_BOUNDS, runtime->line, advice,
                 "%s; a real program would crash here.", deed);
        return CUDA_SUCCESS;
    }
    const bool is_unsupported = call == WT_MEMORY_STREAM_ORDERED && kind == WT_MEMORY_MANAGED;
    return runtime_misuse(runtime, is_unsupported ? CUDA_NOT_SUPPORTED : CUDA_INVALID_VALUE,
                          VERDICT_OUT_OF_BOUNDS, advice, "%s.", deed);
}

static void note_what_is_left(const Array *array, Memory *memory)
{
    const uint32_t end = memory->furthest.offset + memory->furthest.size;
    if (array->state)
        memory->furthest.leaves_unwritten = end < array->size && array->state[end] != STATE_WRITTEN;
}

/* cudaFree and cudaFreeHost first wait for the whole device, unless the memory is stream-ordered.
 */
CudaError runtime_release(Runtime *runtime, WtMemory kind, uint64_t address, uint64_t stream)
{
    Stream *queue = stream_find(runtime, stream);
    if (!queue || !address)
        return queue ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
    Array *array = simt_memory_to_free(runtime->device, address);
    if (!array)
        return kind == WT_MEMORY_PAGEABLE ? CUDA_SUCCESS
                                          : runtime_refuse(runtime, CUDA_INVALID_VALUE);
    Memory *memory = memory_of(runtime, array);
    if (!can_free(kind, memory->kind))
        return refuse_free(runtime, kind, array);
    if (kind == WT_MEMORY_STREAM_ORDERED || memory->kind == WT_MEMORY_STREAM_ORDERED)
        claim_whole(runtime, queue, array,
                    kind == WT_MEMORY_DEVICE ? "the cudaFree" : "the cudaFreeAsync");
    else if (kind != WT_MEMORY_PAGEABLE)
        stream_wait(runtime, NULL);
    if (array->space != SPACE_HOST)
        runtime_record(runtime, (RuntimeStep){ .kind = STEP_FREE, .to = address });
    note_what_is_left(array, memory);
    run_release(runtime->device, array);
    return CUDA_SUCCESS;
}

/* The host's own copy of a variable that kernels use. */
static bool is_shadow(const Array *array)
{
    return array->device_copy && array->device_copy->is_named_by_kernels;
}

/* A write to a shadow reaches no kernel. A read is suspect if the device's copy has another value,
 * unless the host keeps something of its own there. */
static void note_shadow_use(Runtime *runtime, const Array *array, uint32_t offset, uint32_t size,
                            bool writes)
{
    if (!is_whole_run(runtime))
        return;
    Memory *memory = memory_of(runtime, array);
    const bool is_stale =
        !writes && !memory->is_host_written &&
        memcmp(array->data + offset, array->device_copy->data + offset, size) != 0;
    if (!memory->shadow_line && (writes || is_stale)) {
        memory->shadow_line = runtime->line;
        memory->is_shadow_written = writes;
    }
    memory->is_read_back |= memory->is_host_written && !writes;
    memory->is_host_written |= writes;
}

static void refuse_to_plan(const Runtime *runtime, const char *deed)
{
    run_stop(runtime->device, VERDICT_UNSUPPORTED, runtime->line, NULL,
             "The launcher %s, so its launches cannot be planned ahead.", deed);
}

void runtime_host_access(Runtime *runtime, const SimtHostAccess *access)
{
    const Array *array = access->array;
    /* The buffer for a launch's arguments is the one allocation that is not made in this file. */
    if (!array->is_allocated || g_hash_table_contains(runtime->memories, array))
        runtime->host_access_bytes += access->size;
    if (is_shadow(array))
        note_shadow_use(runtime, array, (uint32_t)access->offset, access->size, access->writes);
    if (array->space != SPACE_MANAGED)
        return;
    if (runtime->device->options.is_dry)
        refuse_to_plan(runtime, "touches managed memory");
    streams_check_host(runtime, access);
    if (access->writes)
        memory_of(runtime, array)->is_host_written = true;
}

/* The array that holds every row of one end of a transfer; or NULL, with the run stopped. */
static Array *reach_rows(Runtime *runtime, const Transfer *transfer, bool is_target)
{
    const uint64_t pitch = is_target ? transfer->to_pitch : transfer->from_pitch;
    uint64_t size = 0;
    if (__builtin_mul_overflow(transfer->rows - 1, pitch, &size) ||
        __builtin_add_overflow(size, transfer->width, &size))
        size = UINT64_MAX;
    Array *array = simt_memory_reach(runtime->device, is_target ? transfer->to : transfer->from,
                                     size, is_target ? "writes" : "reads");
    if (!array || kind_of(runtime, array) != WT_MEMORY_KERNEL_HEAP)
        return array;
    run_stop(runtime->device, VERDICT_OUT_OF_BOUNDS, runtime->line,
             "Allocate it with cudaMalloc, or copy it in a kernel.",
             "Only kernels can use %s, which is from a malloc in a kernel.", array->source.name);
    return NULL;
}

static CudaError refuse_pitch(Runtime *runtime, CudaError error, const Transfer *transfer,
                              uint64_t pitch)
{
    return runtime_misuse(runtime, error, VERDICT_OUT_OF_BOUNDS,
                          "A pitch is the distance from one row to the next. It and the width are "
                          "both in bytes, and the height is in rows.",
                          "Rows of %" PRIu64 " bytes do not fit a pitch of %" PRIu64 ".",
                          transfer->width, pitch);
}

#define SHADOW_ADVICE \
    "In host code, a __device__ variable's name is not its address on the device. "

static bool is_pointer_variable(const Array *array)
{
    return array->size == sizeof(uint64_t) && array->source.indirections > 0;
}

/* `wrong` is the end that is on the host, though the kind says that it is not. */
static char *direction_advice(const Array *wrong, bool is_target, bool are_both_on_host)
{
    const char *symbol_call = is_target ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol";
    if (is_shadow(wrong))
        return g_strconcat(SHADOW_ADVICE "Use ", symbol_call, ".", NULL);
    if (is_pointer_variable(wrong))
        return g_strdup("Pass the pointer that cudaMalloc set, not its address.");
    const char *kind = are_both_on_host
                           ? "Both ends are the host's memory. Device memory comes from cudaMalloc."
                       : is_target ? "The destination comes first. With these pointers in this "
                                     "order, the kind is cudaMemcpyDeviceToHost."
                                   : "The destination comes first. With these pointers in this "
                                     "order, the kind is cudaMemcpyHostToDevice.";
    if (wrong->device_copy)
        return g_strdup_printf("If %s is a __device__ variable, use %s. Otherwise: %s",
                               wrong->source.name, symbol_call, kind);
    return g_strdup(kind);
}

/* Only pageable memory can contradict a kind: the device reaches every other sort. */
static CudaError check_direction(Runtime *runtime, uint32_t direction, const Array *target,
                                 const Array *source)
{
    static const char *const names[] = { "cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                         "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice" };
    const bool to_host = kind_of(runtime, target) == WT_MEMORY_PAGEABLE;
    const bool from_host = kind_of(runtime, source) == WT_MEMORY_PAGEABLE;
    const bool is_target_wrong =
        to_host && (direction == HOST_TO_DEVICE || direction == DEVICE_TO_DEVICE);
    const bool is_source_wrong =
        from_host && (direction == DEVICE_TO_HOST || direction == DEVICE_TO_DEVICE);
    if (!is_target_wrong && !is_source_wrong)
        return CUDA_SUCCESS;
    const Array *wrong = is_target_wrong ? target : source;
    g_autofree char *advice = direction_advice(wrong, is_target_wrong, to_host && from_host);
    return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS, advice,
                          "The copy's kind is %s, but its %s, %s, is %s.", names[direction],
                          is_target_wrong ? "destination" : "source", wrong->source.name,
                          is_shadow(wrong) ? "the host's own copy of that variable"
                                           : "the host's memory");
}

static void check_overlap(Runtime *runtime, const Transfer *transfer, const Array *target)
{
    const uint64_t distance = MAX(transfer->to, transfer->from) - MIN(transfer->to, transfer->from);
    if (transfer->rows == 1 && distance > 0 && distance < transfer->width)
        run_report(runtime->device, VERDICT_RACE, SEVERITY_ERROR, runtime->line, 0,
                   "Copy through a second array.",
                   "The copy's source and destination overlap in %s, and a GPU copies the bytes in "
                   "no fixed order.",
                   target->source.name);
}

static uint64_t room_in(const Array *array, uint64_t address)
{
    return array->size - (address - array->base);
}

/* A count of elements, given for a count of bytes, covers a half, a quarter or an eighth. */
static uint32_t fraction_of(const Transfer *transfer, uint64_t room)
{
    const uint64_t times = room / transfer->width;
    return room % transfer->width == 0 && (times == 2 || times == 4 || times == 8) ? (uint32_t)times
                                                                                   : 0;
}

static void note_extent(Runtime *runtime, const Transfer *transfer, const Array *target,
                        const Array *source)
{
    Memory *memory = memory_of(runtime, target);
    const Coverage *old = &memory->furthest;
    const uint32_t offset = (uint32_t)(transfer->to - target->base);
    const bool is_behind =
        offset + transfer->width < old->offset + old->size && !(source && old->is_set);
    if (!is_whole_run(runtime) || transfer->rows > 1 || is_behind ||
        (runtime->ledger && target->space == SPACE_HOST))
        return;
    const uint64_t room = room_in(target, transfer->to);
    const uint64_t source_room = source ? room_in(source, transfer->from) : UINT64_MAX;
    const uint32_t fraction = fraction_of(transfer, MIN(room, source_room));
    const uint32_t element_size = MAX(memory->element_size, target->source.element_size);
    memory->furthest = (Coverage){
        .is_set = !source,
        .line = runtime->line,
        .offset = offset,
        .size = (uint32_t)transfer->width,
        .fraction = fraction,
        .is_exact = room == source_room && fraction == (element_size ? element_size : 4),
        .continues = offset > 0 && offset == old->offset + old->size,
    };
}

/* Pageable memory is left out, because the host waits until a copy has finished with it. */
static void add_row(Runtime *runtime, SimtFootprint *footprint, Array *array, uint64_t address,
                    uint32_t size, ByteUse use)
{
    if (is_tracked(runtime) && kind_of(runtime, array) != WT_MEMORY_PAGEABLE)
        byte_set_add(simt_footprint_use(footprint, array, use, runtime->line),
                     (uint32_t)(address - array->base), size);
}

static bool holds_host_data(const Runtime *runtime, const Array *array)
{
    return kind_of(runtime, array) == WT_MEMORY_PAGEABLE ||
           memory_of(runtime, array)->is_host_written;
}

static void copy_row(Runtime *runtime, RuntimeStep step, Array *target, Array *source,
                     SimtFootprint *footprint)
{
    const uint32_t size = (uint32_t)step.size;
    bool changes = true;
    g_autoptr(GBytes) bytes =
        simt_memory_copy(runtime->device, step.to, step.from, step.size, &changes);
    add_row(runtime, footprint, source, step.from, size, BYTE_READ);
    add_row(runtime, footprint, target, step.to, size, changes ? BYTE_WRITE : BYTE_REWRITE);
    if (holds_host_data(runtime, source)) {
        step.kind = STEP_UPLOAD;
        step.bytes = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
    }
    if (kind_of(runtime, target) != WT_MEMORY_PAGEABLE)
        runtime_record(runtime, step);
    else if (runtime->device->options.is_dry && step.kind == STEP_COPY)
        refuse_to_plan(runtime, "copies results back to the host");
}

/* A copy that goes straight from a shadow to the device's variable, or back, is a fair use of it.
 */
static void note_copied_shadows(Runtime *runtime, const Transfer *transfer, const Array *target,
                                const Array *source)
{
    if (is_shadow(source) && source->device_copy == target)
        memory_of(runtime, source)->shadow_line = 0;
    else if (is_shadow(source))
        note_shadow_use(runtime, source, (uint32_t)(transfer->from - source->base),
                        (uint32_t)transfer->width, false);
    if (is_shadow(target) && target->device_copy == source)
        memory_of(runtime, target)->is_host_written = true;
    else if (is_shadow(target))
        note_shadow_use(runtime, target, 0, 0, true);
}

/* Whether a copy has finished when its call returns. */
static bool copy_is_waited_for(const Transfer *transfer, WtMemory to, WtMemory from)
{
    const bool is_within_host = to <= WT_MEMORY_PINNED && from <= WT_MEMORY_PINNED;
    const bool takes_managed_for_pageable =
        (from == WT_MEMORY_MANAGED && transfer->direction == HOST_TO_DEVICE) ||
        (to == WT_MEMORY_MANAGED && transfer->direction == DEVICE_TO_HOST);
    if (to == WT_MEMORY_PAGEABLE || is_within_host || takes_managed_for_pageable)
        return true;
    if (transfer->is_async || (is_on_device(to) && is_on_device(from)))
        return false;
    return from != WT_MEMORY_PAGEABLE || !is_on_device(to) ||
           transfer->width * transfer->rows <= PROMPT_UPLOAD_BYTES;
}

CudaError runtime_copy(Runtime *runtime, const Transfer *transfer)
{
    Stream *stream = stream_find(runtime, transfer->stream);
    if (!stream)
        return CUDA_INVALID_HANDLE;
    if (transfer->direction > BY_ADDRESS)
        return runtime_misuse(runtime, CUDA_INVALID_DIRECTION, VERDICT_OUT_OF_BOUNDS,
                              "The order is destination, source, bytes, kind.",
                              "%u is not a cudaMemcpyKind.", transfer->direction);
    if (transfer->width == 0 || transfer->rows == 0)
        return CUDA_SUCCESS;
    const uint64_t pitch = MIN(transfer->to_pitch, transfer->from_pitch);
    if (transfer->width > pitch)
        return refuse_pitch(runtime, transfer->rows > 1 ? CUDA_INVALID_PITCH : CUDA_INVALID_VALUE,
                            transfer, pitch);
    Array *source = reach_rows(runtime, transfer, false);
    Array *target = source ? reach_rows(runtime, transfer, true) : NULL;
    if (!target)
        return runtime_refuse(runtime, CUDA_INVALID_VALUE);
    const CudaError error = check_direction(runtime, transfer->direction, target, source);
    if (error)
        return error;

    check_overlap(runtime, transfer, target);
    const WtMemory to = kind_of(runtime, target), from = kind_of(runtime, source);
    if (!transfer->is_async && from == WT_MEMORY_PAGEABLE)
        stream_wait(runtime, stream);
    note_copied_shadows(runtime, transfer, target, source);
    note_extent(runtime, transfer, target, source);
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    stream_begin_work(runtime, stream, "the copy");
    for (uint64_t row = 0; row < transfer->rows && simt_run_finished(runtime->device); row++)
        copy_row(runtime,
                 (RuntimeStep){ .kind = STEP_COPY,
                                .to = transfer->to + row * transfer->to_pitch,
                                .from = transfer->from + row * transfer->from_pitch,
                                .size = transfer->width },
                 target, source, footprint);
    timeline_add_transfer(runtime, stream,
                          (SimtTransfer){ target, source, .size = transfer->width * transfer->rows,
                                          .line = runtime->line });
    stream_end_work(runtime, stream, footprint);
    if (copy_is_waited_for(transfer, to, from))
        stream_wait(runtime, stream);
    return CUDA_SUCCESS;
}

/* Zero and all ones mean the same in every type. The others are customary ways to get a very large
 * or a very small number. */
static bool is_usual_byte(double value)
{
    return value == 0 || value == -1 || value == 0xff || value == 0x7f || value == 0x3f ||
           value == 0x80;
}

static uint8_t byte_of(double value)
{
    return (uint8_t)(isnan(value) ? 0 : (int64_t)CLAMP(value, INT32_MIN, (double)UINT32_MAX));
}

static CudaError refuse_set(Runtime *runtime, const Array *target)
{
    const char *advice =
        target->device_copy ? SHADOW_ADVICE
            "Get that from cudaGetSymbolAddress. Use memset for the host's own memory."
        : is_pointer_variable(target) ? "Pass the pointer that cudaMalloc set, not its address."
                                      : "Use memset for the host's memory.";
    return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS, advice,
                          "The %s gives cudaMemset %s, which is not device memory.",
                          run_host_noun(runtime->device), target->source.name);
}

CudaError runtime_set(Runtime *runtime, const Transfer *transfer, double value)
{
    Stream *stream = stream_find(runtime, transfer->stream);
    if (!stream || transfer->width == 0 || transfer->rows == 0)
        return stream ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
    if (transfer->rows > 1 && transfer->width > transfer->to_pitch)
        return refuse_pitch(runtime, CUDA_INVALID_VALUE, transfer, transfer->to_pitch);
    Array *target = reach_rows(runtime, transfer, true);
    if (!target)
        return runtime_refuse(runtime, CUDA_INVALID_VALUE);
    Memory *memory = memory_of(runtime, target);
    if (memory->kind == WT_MEMORY_PAGEABLE)
        return refuse_set(runtime, target);

    if (!is_usual_byte(value) && memory->element_size != 1 && target->source.element_size != 1) {
        memory->odd_set_line = runtime->line;
        memory->odd_value = value;
    }
    note_extent(runtime, transfer, target, NULL);
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    stream_begin_work(runtime, stream, "the cudaMemset");
    RuntimeStep step = {
        .kind = STEP_SET, .to = transfer->to, .value = byte_of(value), .size = transfer->width
    };
    for (uint64_t row = 0; row < transfer->rows && simt_run_finished(runtime->device);
         row++, step.to += transfer->to_pitch) {
        const bool changes = simt_memory_fill(runtime->device, step.to, step.value, step.size);
        add_row(runtime, footprint, target, step.to, (uint32_t)step.size,
                changes ? BYTE_WRITE : BYTE_REWRITE);
        runtime_record(runtime, step);
    }
    timeline_add_transfer(
        runtime, stream,
        (SimtTransfer){ target, .size = transfer->width * transfer->rows, .line = runtime->line });
    stream_end_work(runtime, stream, footprint);
    if (!transfer->is_async && !is_on_device(memory->kind))
        stream_wait(runtime, stream);
    return CUDA_SUCCESS;
}

CudaError runtime_find_symbol(Runtime *runtime, uint64_t symbol, uint64_t *address, uint64_t *size)
{
    const Array *named = run_array_at(runtime->device, symbol);
    const Array *variable = named && named->device_copy ? named->device_copy : named;
    if (variable && variable->symbol && variable->space == SPACE_HOST && symbol == named->base)
        return runtime_misuse(runtime, CUDA_INVALID_SYMBOL, VERDICT_OUT_OF_BOUNDS,
                              "Declare it outside any function, with __device__ or __constant__.",
                              "%s is a variable of the host's, and so is not a device symbol.",
                              variable->source.name);
    /* The compiler's own variables, such as strings, have a $ in their names. */
    if (!variable || !variable->symbol || symbol != named->base || *variable->symbol == '$')
        return runtime_misuse(
            runtime, CUDA_INVALID_SYMBOL, VERDICT_OUT_OF_BOUNDS,
            "Pass the __device__ or __constant__ variable itself, with no &, cast, "
            "index or quotes; an offset is a separate argument. For memory from "
            "cudaMalloc, use cudaMemcpy.",
            "What this call is given as a symbol is not a device variable.");
    *address = variable->base;
    *size = variable->size;
    return CUDA_SUCCESS;
}

CudaError runtime_copy_symbol(Runtime *runtime, Transfer transfer, bool is_target, uint64_t offset)
{
    uint64_t *symbol = is_target ? &transfer.to : &transfer.from, size = 0;
    const CudaError error = runtime_find_symbol(runtime, *symbol, symbol, &size);
    if (error)
        return error;
    if (transfer.direction == HOST_TO_HOST ||
        transfer.direction == (is_target ? DEVICE_TO_HOST : HOST_TO_DEVICE))
        return runtime_misuse(
            runtime, CUDA_INVALID_DIRECTION, VERDICT_OUT_OF_BOUNDS,
            "Leave the kind out, or give cudaMemcpyDefault.",
            "The copy's kind says that its %s is on the host, but that is a device variable.",
            is_target ? "destination" : "source");
    if (offset > 0 && offset <= BY_ADDRESS && transfer.width == size)
        return runtime_misuse(
            runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS,
            "The fourth argument is an offset in bytes, and the kind is the fifth.",
            "The copy is as large as the variable, but starts at offset %" PRIu64 " in it.",
            offset);
    *symbol += offset;
    return runtime_copy(runtime, &transfer);
}

CudaError runtime_device_pointer(Runtime *runtime, uint64_t pinned, uint64_t *address)
{
    const Array *array = simt_memory_reach(runtime->device, pinned, 0, "uses");
    *address = pinned;
    if (!array)
        return runtime_refuse(runtime, CUDA_INVALID_VALUE);
    if (array->space == SPACE_MANAGED)
        return CUDA_SUCCESS;
    return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_OUT_OF_BOUNDS,
                          "Allocate it with cudaHostAlloc.", "%s is not pinned memory.",
                          array->source.name);
}

WtMemory runtime_memory_kind(Runtime *runtime, uint64_t address)
{
    const Array *array = run_array_at(runtime->device, address);
    return array && !array->is_freed ? kind_of(runtime, array) : WT_MEMORY_PAGEABLE;
}

CudaError runtime_pin(Runtime *runtime, uint64_t address, uint64_t size, const char *name)
{
    Array *array =
        size ? simt_native_adopt(runtime->device, SPACE_MANAGED, address, size, name) : NULL;
    if (!array)
        return runtime_warn(runtime, size && address ? CUDA_ALREADY_REGISTERED : CUDA_INVALID_VALUE,
                            "Register memory from malloc or new, once.",
                            "This memory cannot be registered.");
    set_kind(runtime, array, WT_MEMORY_PINNED);
    return CUDA_SUCCESS;
}

CudaError runtime_unpin(Runtime *runtime, uint64_t address)
{
    Array *array = run_array_at(runtime->device, address);
    if (!array || !array->is_adopted || !array->is_pinned || array->base != address)
        return runtime_warn(runtime, CUDA_NOT_REGISTERED, "Pass what cudaHostRegister was given.",
                            "This memory is not registered.");
    stream_wait(runtime, NULL);
    run_release(runtime->device, array);
    return CUDA_SUCCESS;
}

void memories_blame_arguments(Runtime *runtime, const SimtLaunch *launch)
{
    SimtRun *device = runtime->device;
    uint64_t address = 0;
    for (uint32_t at = 0;
         (device->call || device->native) && at + sizeof address <= launch->kernel->parameter_bytes;
         at += sizeof address) {
        memcpy(&address, launch->parameters + at, sizeof address);
        const Array *array = simt_memory_find(device, address);
        if (!array || !device->is_host_memory_touched ||
            kind_of(runtime, array) != WT_MEMORY_PAGEABLE || (device->native && !array->is_adopted))
            continue;
        run_report(device, VERDICT_OUT_OF_BOUNDS, SEVERITY_ERROR, runtime->line, 0,
                   array->device_copy
                       ? "In host code, a variable's name is an address on the host. For a "
                         "__device__ variable, get the device's address from cudaGetSymbolAddress, "
                         "or name it in the kernel."
                       : ADVICE_ON_HOST_MEMORY,
                   "The launch gives %s a pointer to %s, which is the host's memory. The next call "
                   "that waits returns cudaErrorIllegalAddress.",
                   launch->kernel->source_name, array->source.name);
    }
}

static void explain_shadow(SimtRun *device, const Array *array, const Memory *memory,
                           Verdict verdict)
{
    run_report(device, verdict == VERDICT_BAD_LAUNCH ? verdict : VERDICT_OUT_OF_BOUNDS,
               SEVERITY_ERROR, memory->shadow_line, 0,
               memory->is_shadow_written ? "Use cudaMemcpyToSymbol." : "Use cudaMemcpyFromSymbol.",
               "The %s %s %s, but host code gets a separate variable of that name, which %s.",
               run_host_noun(device), memory->is_shadow_written ? "writes" : "reads",
               array->source.name,
               memory->is_shadow_written ? "no kernel sees" : "does not have the device's value");
}

static void explain_odd_set(SimtRun *device, const Array *array, const Memory *memory,
                            Verdict verdict)
{
    const uint32_t word = byte_of(memory->odd_value) * 0x01010101U;
    float number = 0;
    memcpy(&number, &word, sizeof number);
    run_report(device, verdict, SEVERITY_ERROR, memory->odd_set_line, 0,
               "To fill an array with anything but zeros, use a kernel.",
               "This cudaMemset sets each byte of %s, not each element. Given %g, it makes every "
               "float %g and every int %d.",
               array->source.name, memory->odd_value, number, (int32_t)word);
}

static void explain_extent(SimtRun *device, const Array *array, Memory *memory, Verdict verdict)
{
    note_what_is_left(array, memory);
    const bool is_missed = memory->furthest.leaves_unwritten &&
                           (array->is_output || verdict == VERDICT_UNINITIALISED_READ);
    const bool is_sure =
        memory->furthest.offset == 0 && (array->symbol || memory->furthest.is_exact);
    const bool is_pointer_sized =
        memory->furthest.size == sizeof(uint64_t) && array->size > sizeof(uint64_t);
    /* Chunks whose sizes were not in bytes would have gaps between them. */
    if (!(memory->furthest.fraction || is_pointer_sized) || !(is_missed || is_sure) ||
        memory->furthest.continues)
        return;
    /* The advice for an unwritten value is to write it, which the learner meant to do. */
    for (guint i = 0; i < device->findings->len; i++)
        if (((Finding *)device->findings->pdata[i])->kind == VERDICT_UNINITIALISED_READ)
            g_clear_pointer(&((Finding *)device->findings->pdata[i])->advice, g_free);
    run_report(device, verdict, SEVERITY_ERROR, memory->furthest.line, 0,
               memory->furthest.fraction
                   ? "Sizes are in bytes: multiply the number of elements by the sizeof one."
                   : "Sizes are in bytes, and the sizeof a pointer is 8, whatever it points at.",
               "This %s covers only %u of the %" PRIu64 " bytes of %s.",
               memory->furthest.is_set ? "cudaMemset" : "copy", memory->furthest.size, array->size,
               array->source.name);
}

/* The launcher tries to reset a variable that kernels change, and resets only its own copy. That is
 * wrong even if this call's output is right, since the next call starts from the wrong value. */
static bool is_failed_reset(const Runtime *runtime, const Memory *memory)
{
    const Array *variable = memory->array->device_copy;
    const Memory *on_device = g_hash_table_lookup(runtime->memories, variable);
    return memory->is_shadow_written && !memory->is_read_back && variable->store_line &&
           !(on_device && on_device->furthest.line);
}

static void explain_missing_copy(SimtRun *device, const Array *array, Verdict verdict)
{
    run_report(device, verdict, SEVERITY_ERROR, 0, 0,
               "A result that a kernel leaves on the device must be brought back. After the last "
               "launch, use cudaMemcpy with cudaMemcpyDeviceToHost.",
               "%s is in the host's memory, and nothing is copied or stored to it.",
               array->source.name);
}

static gint compare_memories(gconstpointer a, gconstpointer b)
{
    const uint64_t x = ((const Memory *)a)->array->base, y = ((const Memory *)b)->array->base;
    return (x > y) - (x < y);
}

void memories_explain(Runtime *runtime, Verdict verdict)
{
    SimtRun *device = runtime->device;
    const bool is_about_values =
        verdict == VERDICT_UNINITIALISED_READ || verdict == VERDICT_WRONG_RESULT;
    const bool may_be_shadow =
        is_about_values || verdict == VERDICT_BAD_LAUNCH || verdict == VERDICT_OUT_OF_BOUNDS;
    const guint n_earlier = device->findings->len;
    g_autoptr(GList) all =
        g_list_sort(g_hash_table_get_values(runtime->memories), compare_memories);
    for (const GList *link = all; link; link = link->next) {
        Memory *memory = link->data;
        if (memory->shadow_line &&
            (may_be_shadow || (verdict == VERDICT_PASS && is_failed_reset(runtime, memory))))
            explain_shadow(device, memory->array, memory, verdict);
        if (memory->odd_set_line && verdict == VERDICT_WRONG_RESULT)
            explain_odd_set(device, memory->array, memory, verdict);
        if (memory->furthest.line && is_about_values)
            explain_extent(device, memory->array, memory, verdict);
        const Array *array = memory->array;
        if (verdict == VERDICT_WRONG_RESULT && array->is_output && !array->store_line &&
            memory->kind <= WT_MEMORY_PINNED && simt_run_finished(device))
            explain_missing_copy(device, array, verdict);
    }
    for (guint i = n_earlier; i < device->findings->len; i++)
        ((Finding *)device->findings->pdata[i])->facts.symptom = SYMPTOM_HOST_SLIP;
}
