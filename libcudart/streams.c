/* The calls about streams and events, and those that wait for the device. */
#include "libcudart/clocks.h"
#include "libcudart/graphs.h"

/* A stream's flags and priority, for the calls that ask for them. Priorities change no order. */
typedef struct {
    unsigned flags;
    int priority;
} StreamSettings;

enum { HIGHEST_PRIORITY = -5 };

static GHashTable *all_settings(void)
{
    static GHashTable *table;
    if (!table)
        table = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return table;
}

static CudaError create_stream(Runtime *runtime, void **stream, unsigned flags, int priority)
{
    if (!stream)
        return call_null_pointer(runtime);
    const StreamSettings settings = { flags, CLAMP(priority, HIGHEST_PRIORITY, 0) };
    runtime_expect_streams(runtime);
    *stream = pointer_to(runtime_create_stream(runtime, flags));
    g_hash_table_insert(all_settings(), *stream, g_memdup2(&settings, sizeof settings));
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaStreamCreate, void **stream)
{
    return call_end(create_stream(CALL_BEGIN(), stream, 0, 0));
}

CUDA_CALL(cudaStreamCreateWithFlags, void **stream, unsigned flags)
{
    return call_end(create_stream(CALL_BEGIN(), stream, flags, 0));
}

CUDA_CALL(cudaStreamCreateWithPriority, void **stream, unsigned flags, int priority)
{
    return call_end(create_stream(CALL_BEGIN(), stream, flags, priority));
}

CUDA_CALL(cudaStreamDestroy, void *stream)
{
    Runtime *runtime = CALL_BEGIN();
    g_hash_table_remove(all_settings(), stream);
    return call_end(runtime_destroy_stream(runtime, address_of(stream)));
}

static CudaError tell_setting(Runtime *runtime, void *stream, bool wants_flags, int *value)
{
    const StreamSettings *settings = g_hash_table_lookup(all_settings(), stream);
    if (!value)
        return call_null_pointer(runtime);
    *value = !settings ? 0 : wants_flags ? (int)settings->flags : settings->priority;
    return runtime_check_stream(runtime, address_of(stream));
}

CUDA_CALL(cudaStreamGetFlags, void *stream, int *flags)
{
    return call_end(tell_setting(CALL_BEGIN(), stream, true, flags));
}

CUDA_CALL(cudaStreamGetPriority, void *stream, int *priority)
{
    return call_end(tell_setting(CALL_BEGIN(), stream, false, priority));
}

CUDA_CALL(cudaDeviceGetStreamPriorityRange, int *least, int *greatest)
{
    CALL_BEGIN();
    if (least)
        *least = 0;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return call_end(CUDA_SUCCESS);
}

/* ---- Waiting ---- */

static CudaError wait_for_stream(Runtime *runtime, uint64_t stream, bool only_asks)
{
    const CudaError error = capture_check_wait(runtime, &stream);
    return error ? error : runtime_synchronise_stream(runtime, stream, only_asks);
}

CUDA_CALL(cudaStreamSynchronize, void *stream)
{
    return call_end(wait_for_stream(CALL_BEGIN(), address_of(stream), false));
}

CUDA_CALL(cudaStreamQuery, void *stream)
{
    return call_end(wait_for_stream(CALL_BEGIN(), address_of(stream), true));
}

CUDA_CALL(cudaDeviceSynchronize, void)
{
    Runtime *runtime = CALL_BEGIN();
    const CudaError error = capture_check_wait(runtime, NULL);
    return call_end(error ? error : runtime_synchronise(runtime));
}

CUDA_CALL(cudaThreadSynchronize, void)
{
    return cudaDeviceSynchronize();
}

/* ---- Events ---- */

CUDA_CALL(cudaEventCreateWithFlags, void **event, unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    if (!event)
        return call_end(call_null_pointer(runtime));
    *event = pointer_to(runtime_create_event(runtime, flags));
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaEventCreate, void **event)
{
    return cudaEventCreateWithFlags(event, 0);
}

CUDA_CALL(cudaEventDestroy, void *event)
{
    return call_end(runtime_destroy_event(CALL_BEGIN(), address_of(event)));
}

static CudaError record_event(Runtime *runtime, uint64_t event, uint64_t stream)
{
    call_marks_time();
    return capture_event_record(event, stream) ? CUDA_SUCCESS
                                               : runtime_record_event(runtime, event, stream);
}

CUDA_CALL(cudaEventRecord, void *event, void *stream)
{
    return call_end(record_event(CALL_BEGIN(), address_of(event), address_of(stream)));
}

CUDA_CALL(cudaEventRecordWithFlags, void *event, void *stream, unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    if (flags)
        call_refuse("cudaEventRecordExternal");
    return call_end(record_event(runtime, address_of(event), address_of(stream)));
}

CUDA_CALL(cudaStreamWaitEvent, void *stream, void *event, G_GNUC_UNUSED unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    return call_end(capture_event_wait(address_of(stream), address_of(event))
                        ? CUDA_SUCCESS
                        : runtime_wait_for_event(runtime, address_of(stream), address_of(event)));
}

CUDA_CALL(cudaEventSynchronize, void *event)
{
    return call_end(runtime_synchronise_event(CALL_BEGIN(), address_of(event), false));
}

CUDA_CALL(cudaEventQuery, void *event)
{
    return call_end(runtime_synchronise_event(CALL_BEGIN(), address_of(event), true));
}

CUDA_CALL(cudaEventElapsedTime, float *milliseconds, void *start, void *stop)
{
    Runtime *runtime = CALL_BEGIN();
    clocks_note_read();
    return call_end(milliseconds ? runtime_elapsed_time(runtime, address_of(start),
                                                        address_of(stop), milliseconds)
                                 : call_null_pointer(runtime));
}

CUDA_CALL(cudaEventElapsedTime_v2, float *milliseconds, void *start, void *stop)
{
    return cudaEventElapsedTime(milliseconds, start, stop);
}

/* ---- Callbacks ----
 *
 * The work before a callback has been done by the time that it is asked for, so it runs at once. */

static void call_function(const void *data)
{
    const HostCall *call = data;
    call->function(call->data);
}

CudaError host_call_run(Runtime *runtime, uint64_t stream, const void *data)
{
    const CudaError error = runtime_check_stream(runtime, stream);
    if (!error)
        call_back(call_function, data);
    return error;
}

CUDA_CALL(cudaLaunchHostFunc, void *stream, void (*function)(void *data), void *data)
{
    const HostCall call = { function, data };
    return call_end(work_submit(CALL_BEGIN(), address_of(stream),
                                (StreamJob){ host_call_run, &call, sizeof call }));
}

typedef struct {
    void (*function)(void *stream, CudaError status, void *data);
    void *stream, *data;
} StreamCallback;

static void call_callback(void *data)
{
    const StreamCallback *callback = data;
    callback->function(callback->stream, CUDA_SUCCESS, callback->data);
}

CUDA_CALL(cudaStreamAddCallback, void *stream, void (*function)(void *, CudaError, void *),
          void *data, G_GNUC_UNUSED unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    const uint64_t handle = address_of(stream);
    const HostCall call = { call_callback, &(StreamCallback){ function, stream, data } };
    const CudaError error = capture_check_wait(runtime, &handle);
    return call_end(error ? error : host_call_run(runtime, handle, &call));
}
