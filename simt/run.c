/* A loaded program, and the memory and findings of one run of it. */
#include "simt/run.h"

#include "simt/address.h"
#include "simt/dataflow.h"
#include "simt/journal.h"
#include "simt/native.h"
#include "simt/observers/observers.h"
#include "simt/repeats.h"
#include "simt/sample.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_FINDINGS_OF_A_KIND = 8 };

/* In a sampled run, host arrays up to this size are held whole. So are all constant ones. */
enum { MAX_DENSE_BYTES = 1 << 16 };

/* Marks the file-scope variables that kernels name, themselves or in a function that they call. */
static bool *find_variables_of_kernels(const PtxModule *module)
{
    bool *is_named = g_new0(bool, module->n_variables + 1);
    g_autofree bool *is_called = g_new0(bool, module->n_functions + 1);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    for (uint32_t i = 0; i < module->n_functions; i++)
        if (module->functions[i]->is_kernel)
            g_ptr_array_add(reached, (gpointer)module->functions[i]);
    for (guint f = 0; f < reached->len; f++) {
        const PtxFunction *function = reached->pdata[f];
        for (uint32_t i = 0; i < function->n_instructions; i++) {
            for (uint32_t k = 0; k < function->instructions[i].n_operands; k++) {
                const PtxOperand *operand = &function->instructions[i].operands[k];
                if (operand->variable && !operand->variable->owner)
                    is_named[operand->variable->index] = true;
                if (operand->function && !is_called[operand->function->index]) {
                    is_called[operand->function->index] = true;
                    g_ptr_array_add(reached, (gpointer)operand->function);
                }
            }
        }
    }
    return is_named;
}

SimtProgram *simt_program_load(const char *ptx, const char *source_file, GError **error)
{
    return simt_program_new(ptx_module_parse(ptx, source_file, error));
}

SimtProgram *simt_program_new(PtxModule *module)
{
    if (!module)
        return NULL;
    SimtProgram *program = g_new0(SimtProgram, 1);
    program->module = module;
    program->is_named_by_kernels = find_variables_of_kernels(module);
    program->functions = g_array_new(FALSE, FALSE, sizeof(SimtFunction));
    program->codes = g_malloc0_n(module->n_functions + 1, sizeof *program->codes);
    for (uint32_t i = 0; i < module->n_functions; i++)
        if (module->functions[i]->is_defined)
            g_array_append_vals(program->functions, module->functions[i], 1);
    return program;
}

void simt_program_free(SimtProgram *program)
{
    if (!program)
        return;
    for (uint32_t i = 0; i < program->module->n_functions; i++)
        for (CodeKind kind = 0; kind < CODE_KIND_COUNT; kind++)
            code_free(program->codes[i][kind]);
    g_free(program->codes);
    g_free(program->is_named_by_kernels);
    g_array_unref(program->functions);
    ptx_module_free(program->module);
    g_free(program);
}

const SimtFunction *simt_program_functions(const SimtProgram *program, uint32_t *count)
{
    *count = program->functions->len;
    return (const SimtFunction *)(void *)program->functions->data;
}

const SimtFunction *simt_program_find(const SimtProgram *program, const char *name)
{
    for (guint i = 0; i < program->functions->len; i++) {
        const SimtFunction *function = &g_array_index(program->functions, SimtFunction, i);
        if (g_str_equal(function->name, name) || g_strcmp0(function->source_name, name) == 0)
            return function;
    }
    return NULL;
}

const SimtFunction *simt_program_kernel_at(const SimtProgram *program, uint64_t address)
{
    for (guint i = 0; i < program->functions->len; i++) {
        const SimtFunction *function = &g_array_index(program->functions, SimtFunction, i);
        if (function->is_kernel && address == code_function_address(function, true))
            return function;
    }
    return NULL;
}

const Code *program_code(SimtProgram *program, const PtxFunction *function, CodeKind kind)
{
    Code **code = &program->codes[function->index][kind];
    if (!*code)
        *code = code_decode(program->module, program->module->functions[function->index], kind);
    return *code;
}

static void array_free(gpointer array)
{
    if (array)
        array_release(array);
    g_free(array);
}

Array *run_add_array(SimtRun *run, Space space, uint64_t size, const char *name, bool has_contents)
{
    const bool is_sparse = run->options.sampling && space != SPACE_CONSTANT &&
                           (space != SPACE_HOST || size > MAX_DENSE_BYTES);
    Array *array = array_new(space, address_make(REGION_MEMORY, run->arrays->len), size,
                             has_contents && !is_sparse);
    array->sparse = is_sparse ? sparse_new(&run->pool, size) : NULL;
    array->source.name = g_string_chunk_insert_const(run->strings, name);
    g_ptr_array_add(run->arrays, array);
    array->next_live = run->first_live;
    if (array->next_live)
        array->next_live->previous_live = array;
    run->first_live = array;
    return array;
}

bool run_charge_memory(SimtRun *run, uint64_t size, uint32_t line)
{
    const guint most_arrays = run->native ? 1000000 : MAX_ARRAYS / 4;
    if (run->arrays->len >= most_arrays) {
        run_stop(run, VERDICT_LIMIT_EXCEEDED, line,
                 "Look for a loop that never ends, and allocate once, before it.",
                 "The run passes the limit of %u allocations%s.", most_arrays,
                 run->native ? "" : " and launches");
        return false;
    }
    if (run->native && size > NATIVE_MAX_ARRAY_BYTES) {
        run_stop(run, VERDICT_LIMIT_EXCEEDED, line, "Try the program at a smaller size.",
                 "This asks for %" PRIu64 " MiB, and one array may have at most %" PRIu64 " here.",
                 size >> 20, NATIVE_MAX_ARRAY_BYTES >> 20);
        return false;
    }
    const uint64_t most = run->options.sampling || run->native ? UINT64_MAX / 2 : INT32_MAX;
    if (size <= most && run->allocated + size <= run->options.max_memory) {
        run->allocated += size;
        return true;
    }
    run->is_out_of_memory = true;
    run_stop(run, VERDICT_LIMIT_EXCEEDED, line, NULL,
             "Asking for %" PRIu64 " more bytes, with %" PRIu64
             " in use, passes the memory limit of %" PRIu64 " MiB.",
             size, run->allocated, run->options.max_memory >> 20);
    return false;
}

Array *run_allocate(SimtRun *run, Space space, uint64_t size, const char *name, uint32_t line)
{
    if (!run_charge_memory(run, size, line))
        return NULL;
    const bool is_mapped = run->native && space == SPACE_MANAGED;
    Array *array = run_add_array(run, space, size, name,
                                 space == SPACE_HOST || !(run->options.is_dry || is_mapped));
    array->is_allocated = true;
    if (!is_mapped || native_map(run, array))
        return array;
    run_release(run, array);
    run_stop(run, VERDICT_LIMIT_EXCEEDED, line, "Make fewer and larger allocations.",
             "No more managed or pinned memory can be mapped.");
    return NULL;
}

void run_release(SimtRun *run, Array *array)
{
    if (array->space != SPACE_HOST)
        repeats_catch_up(run);
    dataflow_note_erased(run, array);
    run->allocated -= array->is_allocated ? array->size : 0;
    *(array->previous_live ? &array->previous_live->next_live : &run->first_live) =
        array->next_live;
    if (array->next_live)
        array->next_live->previous_live = array->previous_live;
    if (run->native)
        native_release(run, array);
    array_release(array);
}

/* One copy of a variable, as zeros. Those cost no memory until they are touched. */
static Array *add_zeros(SimtRun *run, Space space, const PtxVariable *variable)
{
    G_STATIC_ASSERT(STATE_WRITTEN == 0);
    Array *array = run_add_array(run, space, variable->size, variable->name, false);
    if (array->sparse) {
        array_set(array, 0, array->size, 0);
    } else if (!(run->native && space == SPACE_MANAGED && native_map(run, array))) {
        array->data = g_malloc0(array->size + ARRAY_SLACK);
        array->state = g_malloc0(array->size + ARRAY_SLACK);
    }
    if (variable->source.name)
        array->source = variable->source;
    array->symbol = variable->name;
    array->is_read_only = space == SPACE_CONSTANT;
    return array;
}

Array *run_add_variable(SimtRun *run, const PtxVariable *variable)
{
    return add_zeros(run,
                     variable->space == PTX_CONST ? SPACE_CONSTANT
                     : variable->is_managed       ? SPACE_MANAGED
                                                  : SPACE_GLOBAL,
                     variable);
}

/* Every variable has a copy on each side. nvcc gives the host's copy of one that kernels name no
 * initial value unless it is const, which only -G tells. */
static void add_variable(SimtRun *run, const PtxVariable *variable, bool is_named_by_kernels)
{
    const guint end = run->arrays->len + 2;
    if ((variable->space == PTX_GLOBAL || variable->space == PTX_CONST) &&
        run_charge_memory(run, variable->size, 0)) {
        Array *on_device = run_add_variable(run, variable);
        array_initialise(on_device, variable);
        on_device->is_named_by_kernels = is_named_by_kernels || variable->space == PTX_CONST;
        Array *on_host = variable->is_managed ? NULL : add_zeros(run, SPACE_HOST, variable);
        const bool is_mutable = variable->source.type_name && !variable->source.is_const;
        if (on_host && !variable->is_hosts)
            on_host->device_copy = on_device;
        if (on_host && !(on_device->is_named_by_kernels && is_mutable))
            array_initialise(on_host, variable);
    }
    g_ptr_array_set_size(run->arrays, (gint)end);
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
    run->lines = g_array_new(FALSE, TRUE, sizeof(SimtCounters));
    run->origins = origins_new();
    run->repeats = repeats_new();
    run->dataflow = dataflow_new();
    run->journal = journal_new();
    run->fuel = (int64_t)MIN(options->max_instructions, INT64_MAX);
    run->next_owner = 1;
    run->pool.guesses = options->sampling && options->sampling->guesses;
    g_ptr_array_add(run->arrays, NULL);
    for (uint32_t i = 0; i < program->module->n_variables; i++)
        add_variable(run, program->module->variables[i], program->is_named_by_kernels[i]);
    return run;
}

void simt_run_free(SimtRun *run)
{
    if (!run)
        return;
    if (run->native) {
        EACH_LIVE_ARRAY (array, run)
            native_release(run, array);
        native_free(run->native);
    }
    journal_free(run->journal);
    g_ptr_array_unref(run->arrays);
    g_string_chunk_free(run->strings);
    g_ptr_array_unref(run->findings);
    g_string_free(run->output, TRUE);
    g_array_unref(run->lines);
    g_array_unref(run->origins);
    repeats_free(run->repeats);
    dataflow_free(run->dataflow);
    g_free(run);
}

Array *run_add_buffer(SimtRun *run, Space space, const SimtBuffer *buffer)
{
    g_assert(buffer->size <= INT32_MAX || run->options.sampling);
    Array *array = run_add_array(run, space, buffer->size, buffer->name, !run->options.is_dry);
    array->source.element_size = buffer->element_size;
    array->columns = buffer->columns;
    array->is_read_only = buffer->role == SIMT_INPUT;
    array->is_output = !array->is_read_only;
    array->allows_races = buffer->allows_races;
    run->allows_races |= buffer->allows_races;
    if (buffer->fill && array->sparse) {
        sparse_generate(array->sparse, buffer);
    } else if (buffer->fill && array->data) {
        buffer->fill(g_bytes_get_data(buffer->recipe, NULL), 0, (uint32_t)array->size, array->data);
        memset(array->state, STATE_WRITTEN, array->size);
    } else if (buffer->contents && array->data) {
        array_write(array, 0, (uint32_t)array->size, buffer->contents, NULL);
    }
    return array;
}

uint64_t simt_run_add_buffer(SimtRun *run, const SimtBuffer *buffer)
{
    return run_add_buffer(run, SPACE_GLOBAL, buffer)->base;
}

bool run_has_reported(const SimtRun *run, Verdict kind, Severity severity, uint32_t line,
                      uint32_t other_line)
{
    if (run_overlooks(run, kind))
        return true;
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
    if (run->is_abandoned || run_has_reported(run, kind, severity, line, other_line))
        return NULL;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    Finding *finding = findings_add(run->findings, kind, severity, line, advice, "%s", message);
    finding->other_line = other_line;
    run->is_stopped |=
        run->options.ends_at_race && kind == VERDICT_RACE && severity == SEVERITY_ERROR;
    return finding;
}

void run_stop(SimtRun *run, Verdict kind, uint32_t line, const char *advice, const char *format,
              ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    run->options.overlooked &= ~(1U << kind); /* what ends the run cannot be overlooked */
    run_report(run, kind, SEVERITY_ERROR, line, 0, advice, "%s", message);
    run->is_stopped = true;
}

Array *run_array_at(const SimtRun *run, uint64_t address)
{
    const uint32_t number = address_number(address);
    const bool is_known = address_region(address) == REGION_MEMORY && number < run->arrays->len;
    if (is_known && run->native && number < FIRST_NATIVE_RUN_ARRAY)
        return native_array_at(run, address);
    return is_known ? run->arrays->pdata[number] : NULL;
}

const GPtrArray *simt_run_findings(const SimtRun *run)
{
    return run->findings;
}

uint64_t simt_run_budget_left(const SimtRun *run)
{
    const int64_t fuel = run->fuel;
    return (uint64_t)MAX(fuel, 0);
}

bool simt_run_finished(const SimtRun *run)
{
    return !run->is_stopped;
}

uint64_t simt_run_charged(const SimtRun *run)
{
    return MIN(run->options.max_instructions, INT64_MAX) - (uint64_t)run->fuel;
}

bool simt_run_may_vary(const SimtRun *run)
{
    return run->order_line || run->garbage_line;
}

static char *advice_on_order(const SimtRun *run)
{
    if (run->raced)
        return g_strdup_printf(
            "Threads may race on %s here, but only if every order gives the right result. A thread "
            "may or may not see what another stores during the same launch, so do not let that "
            "decide the answer. Where only one thread may act, choose it with an atomic.",
            run->raced->source.name);
    if (run->waits_on_flag)
        return g_strdup("What a thread finds when it waits on a flag depends on how far the writer "
                        "has got. Check that every state that ends the wait is handled, the early "
                        "ones too, and that a flag is set only once what it announces is ready.");
    return g_strdup("An atomic is one safe step, but does not say which thread takes it first. "
                    "If it hands out places whose order matters, work them out with a scan "
                    "instead. If it builds a total, wait for all that add to it before you use "
                    "it: with __syncthreads() in a block, and with a second launch or a ticket "
                    "across blocks. Do not split one update into a read and a write.");
}

bool simt_run_explain_schedule(const SimtRun *other, const char *wrong, GPtrArray *findings)
{
    static const char *const orders[SCHEDULE_COUNT] = {
        [SCHEDULE_REVERSED] = "when the last block and the last warp run first",
        [SCHEDULE_INTERLEAVED] = "when several blocks and warps run side by side",
        [SCHEDULE_SHUFFLED] = "when blocks and warps run at uneven speeds",
    };
    const char *order = orders[other->options.schedule];
    const Finding *error = findings_winner(other->findings);
    /* Contention can use up the budget of a kernel that is right, only slow. */
    if (error ? error->kind >= VERDICT_LIMIT_EXCEEDED && !other->is_deadlocked : !wrong)
        return false;
    const char *what = error ? error->message : wrong;
    if (!other->order_line) {
        findings_add(findings, VERDICT_UNINITIALISED_READ, SEVERITY_ERROR, other->garbage_line,
                     "Write every element that a wide load reads, or leave the unwritten ones out.",
                     "This line reads a word of which only some bytes were written, and the result "
                     "depends on what the others hold. With other values there: %s",
                     what);
        return true;
    }
    const bool keeps_advice = error && (error->kind == VERDICT_RACE || other->is_deadlocked);
    g_autofree char *advice = advice_on_order(other);
    Finding *finding = findings_add(
        findings, other->is_deadlocked && error ? error->kind : VERDICT_RACE, SEVERITY_ERROR,
        error ? error->line : other->order_line, keeps_advice ? error->advice : advice,
        "%s That shows %s, as they may on a GPU.", what, order);
    finding->other_line = error ? error->other_line : 0;
    return true;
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
