#include "simt/run.h"

#include "simt/address.h"
#include "simt/checks/unwritten.h"
#include "simt/machine/launch.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_FINDINGS_OF_A_KIND = 8 };

static void array_free(gpointer array)
{
    if (array)
        array_release(array);
    g_free(array);
}

static void step_clear(gpointer step)
{
    g_free((gpointer)((SimtStep *)step)->bytes);
}

static Array *add_array(SimtRun *run, Space space, uint32_t size, const char *name,
                        bool has_contents)
{
    Array *array =
        array_new(space, address_make(REGION_MEMORY, run->arrays->len), size, has_contents);
    array->source.name = g_string_chunk_insert_const(run->strings, name);
    g_ptr_array_add(run->arrays, array);
    return array;
}

static bool charge_memory(SimtRun *run, uint64_t size, uint32_t line)
{
    if (run->arrays->len >= MAX_ARRAYS / 4) {
        run_stop(run, VERDICT_LIMIT_EXCEEDED, line,
                 "Look for a loop that never ends, and allocate once, before it.",
                 "The run passes the limit of %d allocations and launches.", MAX_ARRAYS / 4);
        return false;
    }
    if (size <= INT32_MAX && run->allocated + size <= run->options.max_memory) {
        run->allocated += size;
        return true;
    }
    run_stop(
        run, VERDICT_LIMIT_EXCEEDED, line,
        "Check the size for an overflow or a negative factor, and free what is no longer needed.",
        "Asking for %" PRIu64 " more bytes, with %" PRIu64
        " in use, passes the memory limit of %" PRIu64 " MiB.",
        size, run->allocated, run->options.max_memory >> 20);
    return false;
}

Array *run_allocate(SimtRun *run, Space space, uint64_t size, const char *name, uint32_t line)
{
    if (!charge_memory(run, size, line))
        return NULL;
    Array *array =
        add_array(run, space, (uint32_t)size, name, space == SPACE_HOST || !run->options.plan_only);
    array->is_allocated = true;
    return array;
}

void run_release(SimtRun *run, Array *array)
{
    run->allocated -= array->size;
    array_release(array);
}

static void fill_variable(Array *array, const PtxVariable *variable)
{
    memset(array->data, 0, array->size);
    memset(array->state, STATE_WRITTEN, array->size);
    if (variable->initial)
        memcpy(array->data, variable->initial, MIN(variable->initial_size, array->size));
    for (uint32_t i = 0; i < variable->n_relocations; i++) {
        const PtxRelocation *to = &variable->relocations[i];
        const uint64_t address = (uint64_t)to->addend +
                                 (to->function ? address_make(REGION_FUNCTION, to->function->index)
                                               : code_variable_address(to->variable));
        if (array->size >= sizeof address && to->offset <= array->size - sizeof address)
            memcpy(array->data + to->offset, &address, sizeof address);
    }
}

/* The module's variables take the first array numbers, as code_variable_address has it. */
static void add_variable(SimtRun *run, const PtxVariable *variable)
{
    if ((variable->space != PTX_GLOBAL && variable->space != PTX_CONST) ||
        !charge_memory(run, variable->size, 0)) {
        g_ptr_array_add(run->arrays, NULL);
        return;
    }
    const bool is_constant = variable->space == PTX_CONST;
    const bool is_on_device = run->options.device_variables &&
                              g_strv_contains(run->options.device_variables, variable->name);
    Array *array = add_array(run,
                             is_constant    ? SPACE_CONSTANT
                             : is_on_device ? SPACE_GLOBAL
                                            : SPACE_MANAGED,
                             (uint32_t)variable->size, variable->name, true);
    if (variable->source.name)
        array->source = variable->source;
    array->symbol = variable->name;
    array->is_read_only = is_constant;
    fill_variable(array, variable);
}

SimtRun *simt_run_new(SimtProgram *program, const SimtOptions *options)
{
    SimtRun *run = g_new0(SimtRun, 1);
    run->program = program;
    run->options = *options;
    run->arrays = g_ptr_array_new_with_free_func(array_free);
    run->strings = g_string_chunk_new(1024);
    run->findings = findings_new();
    run->output = g_string_new(NULL);
    run->plan = g_array_new(FALSE, FALSE, sizeof(SimtStep));
    g_array_set_clear_func(run->plan, step_clear);
    run->lines = g_array_new(FALSE, TRUE, sizeof(SimtCounters));
    run->origins = origins_new();
    run->shared_opt_ins = g_hash_table_new(NULL, NULL);
    run->fuel = (int64_t)MIN(options->max_instructions, INT64_MAX);
    run->next_owner = 1;
    g_ptr_array_add(run->arrays, NULL);
    for (uint32_t i = 0; i < program->module->n_variables; i++)
        add_variable(run, program->module->variables[i]);
    return run;
}

void simt_run_free(SimtRun *run)
{
    if (!run)
        return;
    g_ptr_array_unref(run->arrays);
    g_string_chunk_free(run->strings);
    g_ptr_array_unref(run->findings);
    g_string_free(run->output, TRUE);
    g_array_unref(run->plan);
    g_array_unref(run->lines);
    g_array_unref(run->origins);
    g_hash_table_unref(run->shared_opt_ins);
    g_free(run);
}

uint64_t simt_run_add_buffer(SimtRun *run, const SimtBuffer *buffer)
{
    g_assert(buffer->size <= INT32_MAX);
    Array *array =
        add_array(run, SPACE_GLOBAL, (uint32_t)buffer->size, buffer->name, !run->options.plan_only);
    array->source.element_size = buffer->element_size;
    array->columns = buffer->columns;
    array->is_read_only = buffer->role == SIMT_INPUT;
    array->is_output = !array->is_read_only;
    if (buffer->contents && array->data) {
        memcpy(array->data, buffer->contents, array->size);
        memset(array->state, STATE_WRITTEN, array->size);
    }
    return array->base;
}

void simt_run_call(SimtRun *run, const SimtFunction *launcher, const uint64_t *arguments)
{
    const PtxFunction *function = program_syntax(run->program, launcher);
    g_autofree uint8_t *packed =
        g_malloc0(program_parameter_offset(function, function->n_parameters) + 1);
    for (uint32_t i = 0; i < function->n_parameters; i++)
        memcpy(packed + program_parameter_offset(function, i), &arguments[i],
               MIN(launcher->parameter_sizes[i], sizeof arguments[i]));
    if (!run->is_stopped)
        launch_host(run, launcher, packed);
    unwritten_conclude(run);
}

void simt_run_launch(SimtRun *run, const SimtFunction *kernel, Dim3 grid, Dim3 block,
                     uint32_t dynamic_shared, const void *const *arguments)
{
    const PtxFunction *function = program_syntax(run->program, kernel);
    g_autofree uint8_t *packed =
        g_malloc0(program_parameter_offset(function, function->n_parameters) + 1);
    for (uint32_t i = 0; i < function->n_parameters; i++)
        memcpy(packed + program_parameter_offset(function, i), arguments[i],
               kernel->parameter_sizes[i]);
    const SimtStep step = { .kind = SIMT_LAUNCH,
                            .line = kernel->line,
                            .kernel = kernel,
                            .grid = grid,
                            .block = block,
                            .dynamic_shared = dynamic_shared,
                            .bytes = packed };
    /* With no launcher to do it, take the opt-in to large shared memory as given. */
    g_hash_table_insert(run->shared_opt_ins, (gpointer)kernel,
                        GSIZE_TO_POINTER((gsize)dynamic_shared + 1));
    if (!run->is_stopped)
        launch_kernel(run, step, NULL);
    unwritten_conclude(run);
}

bool run_has_reported(const SimtRun *run, Verdict kind, Severity severity, uint32_t line,
                      uint32_t other_line)
{
    uint32_t of_kind = 0;
    for (guint i = 0; i < run->findings->len; i++) {
        const Finding *old = run->findings->pdata[i];
        if (old->kind != kind || old->severity != severity)
            continue;
        if (++of_kind == MAX_FINDINGS_OF_A_KIND ||
            (old->line == line && old->other_line == other_line) ||
            (old->line == other_line && old->other_line == line))
            return true;
    }
    return false;
}

Finding *run_report(SimtRun *run, Verdict kind, Severity severity, uint32_t line,
                    uint32_t other_line, const char *advice, const char *format, ...)
{
    if (run_has_reported(run, kind, severity, line, other_line))
        return NULL;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    Finding *finding = findings_add(run->findings, kind, severity, line, advice, "%s", message);
    finding->other_line = other_line;
    return finding;
}

void run_stop(SimtRun *run, Verdict kind, uint32_t line, const char *advice, const char *format,
              ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    run_report(run, kind, SEVERITY_ERROR, line, 0, advice, "%s", message);
    run->is_stopped = true;
}

Array *run_array_at(const SimtRun *run, uint64_t address)
{
    const uint32_t number = address_number(address);
    const bool is_known = address_region(address) == REGION_MEMORY && number < run->arrays->len;
    return is_known ? run->arrays->pdata[number] : NULL;
}

void run_record(SimtRun *run, SimtStep step)
{
    if (step.bytes && !charge_memory(run, step.size + sizeof step, step.line))
        return;
    step.bytes = g_memdup2(step.bytes, step.size);
    g_array_append_val(run->plan, step);
}

const GPtrArray *simt_run_findings(const SimtRun *run)
{
    return run->findings;
}

bool simt_run_finished(const SimtRun *run)
{
    return !run->is_stopped;
}

const char *simt_run_output(const SimtRun *run)
{
    return run->output->str;
}

const void *simt_run_contents(const SimtRun *run, uint64_t address)
{
    const Array *array = run_array_at(run, address);
    return array->data + (address - array->base);
}

bool simt_run_was_written(const SimtRun *run, uint64_t address)
{
    const Array *array = run_array_at(run, address);
    return array->state[address - array->base] != STATE_NEVER_WRITTEN;
}

uint32_t simt_run_store_line(const SimtRun *run, uint64_t address)
{
    return run_array_at(run, address)->store_line;
}

const SimtStep *simt_run_plan(const SimtRun *run, uint32_t *count)
{
    *count = run->plan->len;
    return (const SimtStep *)(void *)run->plan->data;
}

bool simt_run_locate(const SimtRun *run, uint64_t address, SimtPlace *place)
{
    const Array *array = run_array_at(run, address);
    const uint64_t reach = UINT64_C(1) << 30;
    if (!array || array->space == SPACE_HOST ||
        address + reach - array->base > array->size + 2 * reach)
        return false;
    *place = (SimtPlace){ array->base, array->symbol };
    return true;
}
