#include "simt/program.h"

#include "simt/address.h"

enum { MAX_PARAMETER_BYTES = 1 << 20 };

static uint32_t first_line(const PtxFunction *function)
{
    uint32_t line = 0;
    for (uint32_t i = 0; i < function->n_instructions && !line; i++)
        line = function->instructions[i].line;
    return line;
}

static void describe_function(SimtProgram *program, const PtxFunction *function)
{
    const uint32_t count = function->n_parameters;
    uint32_t *sizes = g_new0(uint32_t, 2 * count + 1), *offsets = sizes + count;
    uint64_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const PtxVariable *parameter = function->parameters[i];
        const uint32_t align = CLAMP(parameter->align, 1, 1024);
        sizes[i] = (uint32_t)MIN(parameter->size, MAX_PARAMETER_BYTES);
        offsets[i] = (uint32_t)MIN((end + align - 1) / align * align, INT32_MAX);
        end = offsets[i] + sizes[i];
    }
    const uint32_t *required = function->required_threads;
    const SimtFunction described = {
        .name = function->name,
        .source_name = function->source_name,
        .is_kernel = function->is_kernel,
        .line = first_line(function),
        .max_threads = function->max_threads,
        .required_block = { required[0], MAX(required[1], 1), MAX(required[2], 1) },
        .n_parameters = count,
        .parameter_bytes = (uint32_t)end,
        .parameter_sizes = sizes,
        .parameter_offsets = offsets,
        .parameters = function->parameters,
    };
    g_array_append_val(program->functions, described);
    g_ptr_array_add(program->syntax, (gpointer)function);
    g_ptr_array_add(program->owned, sizes);
}

SimtProgram *simt_program_load(const char *ptx, const char *source_file, GError **error)
{
    PtxModule *module = ptx_module_parse(ptx, source_file, error);
    if (!module)
        return NULL;
    SimtProgram *program = g_new0(SimtProgram, 1);
    program->module = module;
    program->functions = g_array_new(FALSE, FALSE, sizeof(SimtFunction));
    program->syntax = g_ptr_array_new();
    program->owned = g_ptr_array_new_with_free_func(g_free);
    program->codes = g_malloc0_n(module->n_functions + 1, sizeof *program->codes);
    for (uint32_t i = 0; i < module->n_functions; i++)
        if (module->functions[i]->is_defined)
            describe_function(program, module->functions[i]);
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
    g_array_unref(program->functions);
    g_ptr_array_unref(program->syntax);
    g_ptr_array_unref(program->owned);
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

const PtxFunction *program_syntax(const SimtProgram *program, const SimtFunction *function)
{
    return program->syntax->pdata[function - &g_array_index(program->functions, SimtFunction, 0)];
}

const SimtFunction *simt_program_kernel_at(const SimtProgram *program, uint64_t address)
{
    for (guint i = 0; i < program->syntax->len; i++) {
        const PtxFunction *function = program->syntax->pdata[i];
        if (function->is_kernel && address == address_make(REGION_FUNCTION, function->index))
            return &g_array_index(program->functions, SimtFunction, i);
    }
    return NULL;
}

const Code *program_code(SimtProgram *program, const PtxFunction *function, CodeKind kind)
{
    Code **code = &program->codes[function->index][kind];
    if (!*code)
        *code = code_decode(program->module, function, kind);
    return *code;
}
