#include "grader/lab/trace/target.h"

#include "base/error.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/spec/shape.h"
#include "grader/lab/trace/trace_arguments.h"
#include "toolchain/defines.h"

#include <string.h>

gboolean target_parse_dim3(const char *text, Dim3 *dim, GError **error)
{
    uint32_t sizes[3] = { 1, 1, 1 };
    const uint32_t count = sizes_parse(text, sizes, 3, error);
    *dim = (Dim3){ sizes[0], sizes[1], sizes[2] };
    return count > 0;
}

char *target_complete_source(const LaunchTarget *target, const char *text)
{
    const Lab *lab = target->lab;
    return lab && target->source != lab->reference_source ? lab_complete_source(lab, text)
                                                          : g_strdup(text);
}

gboolean target_start_build(const LaunchTarget *target, CompileOptions options, Build *build,
                            GError **error)
{
    g_auto(GStrv) defines = NULL;
    g_autofree char *text = defines_apply(target->source, target->defines, &defines, error);
    if (!text)
        return FALSE;
    g_autofree char *whole = target_complete_source(target, text);
    g_autoptr(CudaSource) source = cuda_source_new(whole, strlen(whole));
    const bool names_instance = !target->lab && target->kernel && strchr(target->kernel, '<');
    options.defines = (const char *const *)defines;
    options.instantiate = names_instance ? target->kernel : NULL;
    options.cancel = target->cancel;
    build_start(build, source, &options);
    return TRUE;
}

static void explain_kernels(const LaunchTarget *target, const Build *build, GError **error)
{
    const Outline *outline = &build->result->unit->outline;
    const GPtrArray *kernels = outline->kernels;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < kernels->len; i++) {
        const OutlineEntry *kernel = kernels->pdata[i];
        g_string_append_printf(names, "%s%.*s%s", i ? ", " : "", (int)kernel->function->length,
                               kernel->function->text,
                               kernel->is_template ? "<TEMPLATE ARGUMENTS>" : "");
    }
    const char *name = target->kernel;
    const OutlineEntry *named = outline_definition(outline, name);
    if (named && named->is_kernel && named->is_template)
        input_error(error, "%s is a template: give its arguments too, as in '%s<float, 16>'", name,
                    name);
    else if (kernels->len == 0)
        input_error(error, "the file has no __global__ kernel");
    else if (target->kernel)
        input_error(error, "the file has no kernel '%s'; it has %s", target->kernel, names->str);
    else
        input_error(error, "say which kernel with --kernel: %s", names->str);
}

const SimtFunction *target_find_kernel(const LaunchTarget *target, const Build *build,
                                       GError **error)
{
    const char *name = build->result->instantiated;
    name = name ? name : target->kernel;
    uint32_t count, matches = 0;
    const SimtFunction *functions = simt_program_functions(build->program, &count);
    const SimtFunction *chosen = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const SimtFunction *function = &functions[i];
        if (function->is_kernel && (!name || g_str_equal(function->name, name) ||
                                    g_strcmp0(function->source_name, name) == 0)) {
            chosen = function;
            matches++;
        }
    }
    if (matches == 1)
        return chosen;
    if (matches > 1 && name)
        input_error(error,
                    "%u kernels are called %s; add the template arguments, or give a PTX "
                    "name such as %s",
                    matches, name, chosen->name);
    else
        explain_kernels(target, build, error);
    return NULL;
}

const SimtFunction *target_find_solve(const LaunchTarget *target, const Build *build,
                                      GPtrArray *findings, GError **error)
{
    const SimtFunction *solve = launcher_find(target->lab, build, findings);
    if (!solve && ((const Finding *)findings->pdata[findings->len - 1])->line == 0)
        input_error(error, "the file has no solve to launch a kernel, so give the launch: --grid, "
                           "--block and --arg. For a whole program, use `warptutor exec`");
    return solve;
}

const Shape *target_usual_shape(const Lab *lab)
{
    return &g_array_index(lab->small_shapes, Shape, MAX(lab->small_shapes->len, 2) - 2);
}

Runtime *target_run_kernel(const LaunchTarget *target, SimtProgram *program,
                           const SimtFunction *kernel, const SimtOptions *options, GError **error)
{
    g_autoptr(Runtime) runtime = runtime_new(program, options);
    g_autoptr(GPtrArray) arguments = trace_arguments_make(
        runtime_device(runtime), kernel, target->arguments, PROBLEM_MAX_BYTES, error);
    if (!arguments)
        return NULL;
    runtime_run_kernel(runtime, kernel, target->grid, target->block, target->dynamic_shared,
                       (const void *const *)arguments->pdata);
    return g_steal_pointer(&runtime);
}
