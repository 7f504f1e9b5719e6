/* A session with the device: its plan, and what becomes of errors. */
#include "runtime/state.h"

/* After a misuse or a fault, the host may run this many instructions more. */
enum { GRACE_INSTRUCTIONS = 100000 };

static void step_clear(gpointer step)
{
    g_free((gpointer)((RuntimeStep *)step)->bytes);
}

Runtime *runtime_around(SimtRun *device)
{
    Runtime *runtime = g_new0(Runtime, 1);
    runtime->device = device;
    runtime->plan = g_array_new(FALSE, FALSE, sizeof(RuntimeStep));
    g_array_set_clear_func(runtime->plan, step_clear);
    runtime->shared_opt_ins = g_hash_table_new(NULL, NULL);
    runtime->streams = streams_new();
    runtime->memories = memories_new();
    runtime->suspicions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return runtime;
}

Runtime *runtime_new(SimtProgram *program, const SimtOptions *options)
{
    Runtime *runtime = runtime_around(simt_run_new(program, options));
    for (uint32_t i = 0; i < program->module->n_variables; i++)
        runtime->may_overlap |= program->module->variables[i]->is_managed;
    return runtime;
}

void runtime_free(Runtime *runtime)
{
    if (!runtime)
        return;
    g_clear_pointer(&runtime->ledger, ledger_free);
    g_hash_table_unref(runtime->suspicions);
    simt_run_free(runtime->device);
    g_array_unref(runtime->plan);
    g_hash_table_unref(runtime->shared_opt_ins);
    streams_free(runtime->streams);
    g_hash_table_unref(runtime->memories);
    g_free(runtime);
}

SimtRun *runtime_device(const Runtime *runtime)
{
    return runtime->device;
}

const RuntimeStep *runtime_plan(const Runtime *runtime, uint32_t *count)
{
    *count = runtime->plan->len;
    return (const RuntimeStep *)(void *)runtime->plan->data;
}

const RuntimeStep *runtime_last_step(const Runtime *runtime, StepKind kind)
{
    for (guint i = runtime->plan->len; i-- > 0;)
        if (g_array_index(runtime->plan, RuntimeStep, i).kind == kind)
            return &g_array_index(runtime->plan, RuntimeStep, i);
    return NULL;
}

void runtime_record(Runtime *runtime, RuntimeStep step)
{
    if (runtime->ledger ||
        !run_charge_memory(runtime->device, (step.bytes ? step.size : 0) + sizeof step,
                           runtime->line))
        return;
    step.launch.parameters = step.bytes = g_memdup2(step.bytes, step.size);
    step.launch.parameter_states = NULL;
    g_array_append_val(runtime->plan, step);
}

Runtime *runtime_begin_call(Runtime *runtime, uint32_t line)
{
    runtime->line = runtime->device->host_line = line;
    runtime->n_earlier_findings = runtime->device->findings->len;
    return runtime;
}

CudaError runtime_end_call(Runtime *runtime, CudaError result)
{
    if (runtime->is_fault_seen)
        result = runtime->fault;
    if (result != CUDA_SUCCESS && result != CUDA_NOT_READY)
        runtime->last_error = result;
    return result;
}

CudaError runtime_last_error(Runtime *runtime, bool clears)
{
    const CudaError error = runtime->last_error;
    if (clears)
        runtime->last_error = CUDA_SUCCESS;
    return error;
}

CudaError runtime_fail(Runtime *runtime, CudaError error)
{
    if (!runtime->n_final_findings && (!runtime->ledger || runtime->fault))
        runtime->n_final_findings = simt_run_findings(runtime->device)->len;
    simt_call_resume(runtime->device, GRACE_INSTRUCTIONS);
    return error;
}

const char *runtime_error_name(CudaError error)
{
#define AS_NAME(id, name, value, text) error == CUDA_##id ? "cudaError" #name:
    return error == CUDA_SUCCESS ? "cudaSuccess"
                                 : WT_ERRORS(AS_NAME)
                                       NATIVE_ERRORS(AS_NAME) "unrecognized error code";
}

const char *runtime_error_text(CudaError error)
{
#define AS_TEXT(id, name, value, text) error == CUDA_##id ? (text):
    return error == CUDA_SUCCESS ? "no error"
                                 : WT_ERRORS(AS_TEXT)
                                       NATIVE_ERRORS(AS_TEXT) "unrecognized error code";
}

CudaError runtime_refuse(Runtime *runtime, CudaError error)
{
    const GPtrArray *findings = simt_run_findings(runtime->device);
    if (!runtime->n_final_findings && findings->len > runtime->n_earlier_findings) {
        Finding *finding = findings->pdata[findings->len - 1];
        g_autofree char *message = finding->message;
        finding->message = g_strdup_printf("%s The call does nothing, and returns %s.", message,
                                           runtime_error_name(error));
    }
    return runtime_fail(runtime, error);
}

CudaError runtime_misuse(Runtime *runtime, CudaError error, Verdict kind, const char *advice,
                         const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    run_stop(runtime->device, kind, runtime->line, advice, "%s", message);
    return runtime_refuse(runtime, error);
}

CudaError runtime_warn(Runtime *runtime, CudaError error, const char *advice, const char *message)
{
    run_report(runtime->device, VERDICT_BAD_LAUNCH, SEVERITY_WARNING, runtime->line, 0, advice,
               "%s The call does nothing, and returns %s.", message, runtime_error_name(error));
    return error;
}

static void count_memory(const Runtime *runtime)
{
    const SimtRun *device = runtime->device;
    SimtCounters *total = counters_of_no_line(device->lines);
    total->host_copy_bytes = runtime->host_copy_bytes;
    total->device_copy_bytes = runtime->device_copy_bytes;
    total->host_access_bytes = runtime->host_access_bytes;
    total->serial_copy_bytes = (uint64_t)streams_end_time(runtime->streams, TIME_COPIED_BYTES);
    EACH_LIVE_ARRAY (array, device)
        if (array->is_allocated && array != device->grid_barrier)
            total->unfreed_bytes += array->size;
}

void runtime_end_program(Runtime *runtime)
{
    SimtRun *device = runtime->device;
    if (runtime->n_final_findings) {
        g_ptr_array_set_size(device->findings, (gint)runtime->n_final_findings);
        device->is_stopped = true;
    }
    simt_run_finish(device);
    count_memory(runtime);
    /* A cause goes before its symptoms. */
    const guint n_symptoms = device->findings->len;
    memories_explain(runtime, findings_verdict(device->findings));
    for (guint i = n_symptoms; i < device->findings->len; i++)
        g_ptr_array_insert(device->findings, 0, g_ptr_array_steal_index(device->findings, i));
}

void runtime_reset(Runtime *runtime)
{
    stream_wait(runtime, NULL);
    for (Array *array = runtime->device->first_live, *next = NULL; array; array = next) {
        next = array->next_live;
        if (array->is_allocated && array != runtime->device->grid_barrier)
            run_release(runtime->device, array);
    }
    if (runtime->n_final_findings)
        g_ptr_array_set_size(runtime->device->findings, (gint)runtime->n_final_findings);
    runtime->n_final_findings = runtime->n_ignored_launches = 0;
    runtime->fault = runtime->last_error = CUDA_SUCCESS;
    runtime->is_fault_seen = false;
}

void runtime_explain_wrong_result(Runtime *runtime)
{
    memories_explain(runtime, VERDICT_WRONG_RESULT);
}

CudaError runtime_choose_device(Runtime *runtime, int32_t device)
{
    return device == 0 ? CUDA_SUCCESS
                       : runtime_warn(runtime, CUDA_INVALID_DEVICE, "Use device 0.",
                                      "There is only one device.");
}

uint32_t runtime_property(const Runtime *runtime, uint64_t property)
{
    const SimtDevice *device = &runtime->device->options.device;
    const uint32_t values[WT_HOST_PROPERTY_COUNT] = {
        [WT_HOST_PROPERTY_MAJOR] = device->major,
        [WT_HOST_PROPERTY_MINOR] = device->minor,
        [WT_HOST_PROPERTY_SMS] = device->sms,
        [WT_HOST_PROPERTY_MAX_THREADS_PER_BLOCK] = device->max_threads_per_block,
        [WT_HOST_PROPERTY_MAX_THREADS_PER_SM] = device->max_threads_per_sm,
        [WT_HOST_PROPERTY_REGISTERS_PER_SM] = device->registers_per_sm,
        [WT_HOST_PROPERTY_SHARED_PER_BLOCK] = device->shared_per_block,
        [WT_HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN] = device->shared_per_block_optin,
        [WT_HOST_PROPERTY_SHARED_PER_SM] = device->shared_per_sm,
    };
    return property < WT_HOST_PROPERTY_COUNT ? values[property] : 0;
}
