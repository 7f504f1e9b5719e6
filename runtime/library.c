/* Work that a library does on the device, such as a cuBLAS product. The host computes it, and this
 * file gives it what a kernel has: bounds, unwritten values, a place in its stream, and a time. */
#include "runtime/state.h"
#include "simt/footprint.h"

#include <inttypes.h>

static uint64_t extent_of(const LibraryOperand *operand)
{
    return (operand->rows - 1) * operand->pitch + operand->width;
}

static bool is_used(const LibraryOperand *operand)
{
    return operand->name && operand->width > 0 && operand->rows > 0;
}

/* NULL, with the run stopped, if the library's kernel would fault. */
static Array *reach_operand(SimtRun *run, const LibraryWork *work, const LibraryOperand *operand)
{
    Array *array = simt_memory_reach(run, operand->address, extent_of(operand),
                                     operand->writes ? "writes" : "reads");
    if (!array || array->space != SPACE_HOST)
        return array;
    run_stop(run, VERDICT_OUT_OF_BOUNDS, run->host_line,
             "Allocate it with cudaMalloc, and copy the data over.",
             "%s is given the host's memory as %s, which a kernel cannot reach.", work->name,
             operand->name);
    return NULL;
}

static void check_written(SimtRun *run, const LibraryWork *work, const LibraryOperand *operand,
                          const Array *array, uint64_t offset)
{
    if (operand->reads && !bytes_are_all(array->state + offset, operand->width, STATE_WRITTEN))
        run_report(run, VERDICT_UNINITIALISED_READ, SEVERITY_ERROR, run->host_line, 0,
                   operand->writes ? "Give it values first, or pass a beta of 0."
                                   : "Check the sizes and the leading dimensions. cuBLAS keeps a "
                                     "matrix column by column.",
                   "%s reads a part of %s, its %s, that was never written.", work->name,
                   array->source.name, operand->name);
}

static void note_use(Runtime *runtime, const LibraryWork *work, const LibraryOperand *operand,
                     Array *array, SimtFootprint *footprint)
{
    for (uint64_t row = 0; row < operand->rows; row++) {
        const uint64_t offset = operand->address - array->base + row * operand->pitch;
        check_written(runtime->device, work, operand, array, offset);
        if (operand->writes)
            memset(array->state + offset, STATE_WRITTEN, operand->width);
        if (runtime->may_overlap)
            byte_set_add(simt_footprint_use(footprint, array,
                                            operand->writes ? BYTE_WRITE : BYTE_READ,
                                            runtime->line),
                         (uint32_t)offset, (uint32_t)operand->width);
    }
}

/* Stands for the call and all that its operands hold; 0 if the call is not worth remembering. */
static uint64_t fingerprint(const LibraryWork *work, uint8_t *const *bytes)
{
    enum { WORTH_REMEMBERING = 10000000 }; /* operations */
    if (work->settings_size == 0 || work->flops < WORTH_REMEMBERING)
        return 0;
    uint64_t hash = bytes_hash(0, work->settings, work->settings_size);
    for (size_t i = 0; i < MAX_LIBRARY_OPERANDS; i++) {
        const LibraryOperand *operand = &work->operands[i];
        if (operand->reads && operand->writes)
            return 0;
        if (is_used(operand))
            hash = bytes_hash(hash, bytes[i], extent_of(operand));
    }
    return hash | 1;
}

CudaError runtime_library_call(Runtime *runtime, const LibraryWork *work)
{
    Stream *stream = stream_find(runtime, work->stream);
    if (!stream || runtime->fault)
        return stream ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
    Array *arrays[MAX_LIBRARY_OPERANDS] = { 0 };
    uint8_t *bytes[MAX_LIBRARY_OPERANDS] = { 0 };
    for (size_t i = 0; i < MAX_LIBRARY_OPERANDS; i++) {
        if (!is_used(&work->operands[i]))
            continue;
        if (!(arrays[i] = reach_operand(runtime->device, work, &work->operands[i]))) {
            runtime->fault = CUDA_ILLEGAL_ADDRESS;
            return runtime_fail(runtime, CUDA_SUCCESS);
        }
        bytes[i] = arrays[i]->data + (work->operands[i].address - arrays[i]->base);
    }
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    stream_begin_work(runtime, stream, work->name);
    for (size_t i = 0; i < MAX_LIBRARY_OPERANDS; i++)
        if (arrays[i])
            note_use(runtime, work, &work->operands[i], arrays[i], footprint);
    /* A timing loop finds memory as the same call left it, and then has nothing to compute. */
    if (!runtime->library_result || fingerprint(work, bytes) != runtime->library_result) {
        work->compute(bytes, work->settings);
        runtime->library_result = fingerprint(work, bytes);
    }
    ledger_add_library_call(runtime, stream, work);
    stream_end_work(runtime, stream, footprint);
    return CUDA_SUCCESS;
}
