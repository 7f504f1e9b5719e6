#include "tests/unit/recorded/case.h"

#include "base/error.h"
#include "toolchain/compile.h"

#include <string.h>

static void gpu_case_free(void *data)
{
    GpuCase *gpu_case = data;
    g_free(gpu_case->name);
    g_free(gpu_case->code);
    g_byte_array_unref(gpu_case->input);
    g_free(gpu_case);
}

GPtrArray *gpu_cases_new(void)
{
    return g_ptr_array_new_with_free_func(gpu_case_free);
}

GpuCase *gpu_cases_add(GPtrArray *cases, const char *name, guint blocks, guint threads)
{
    GpuCase *gpu_case = g_new(GpuCase, 1);
    *gpu_case = (GpuCase){
        .name = g_strdup(name), .blocks = blocks, .threads = threads, .input = g_byte_array_new()
    };
    g_ptr_array_add(cases, gpu_case);
    return gpu_case;
}

char *gpu_case_ptx(const GpuCase *gpu_case, GError **error)
{
    if (gpu_case->kind == CODE_PTX)
        return g_strdup(gpu_case->code);
    g_autoptr(CudaSource) source = cuda_source_new(gpu_case->code, strlen(gpu_case->code));
    CompileOptions options = { .kind = gpu_case->kind == CODE_CUDA ? COMPILE_OPTIMISED
                                                                   : COMPILE_DEBUG };
    g_autoptr(CompileResult) result = compile_run(source, &options, error);
    for (guint i = 0; result && !result->ptx && i < result->diagnostics->len; i++) {
        const CompileDiagnostic *diagnostic = result->diagnostics->pdata[i];
        if (diagnostic->is_error) {
            g_set_error(error, INTERNAL_ERROR, 0, "line %u: %s", diagnostic->line,
                        diagnostic->message);
            break;
        }
    }
    return result ? g_steal_pointer(&result->ptx) : NULL;
}

char *ptx_kernel(const char *body)
{
    return g_strconcat(".version 8.1\n.target sm_80\n.address_size 64\n"
                       ".visible .entry check(.param .u64 input, .param .u64 output)\n{\n"
                       ".reg .pred %p<64>;\n.reg .b16 %h<64>;\n.reg .b32 %r<64>, %thread;\n"
                       ".reg .b64 %d<64>, %in, %out;\n"
                       "ld.param.u64 %in, [input];\nld.param.u64 %out, [output];\n"
                       "mov.u32 %r0, %ctaid.x;\nmov.u32 %r1, %ntid.x;\nmov.u32 %r2, %tid.x;\n"
                       "mad.lo.u32 %thread, %r0, %r1, %r2;\n",
                       body, "ret;\n}\n", NULL);
}

static void spell(GStrvBuilder *spellings, const char *pattern)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        g_strv_builder_add(spellings, pattern);
        return;
    }
    const char *close = strchr(open, '}');
    for (const char *choice = open + 1; choice <= close;) {
        int length = (int)strcspn(choice, ",}");
        g_autofree char *chosen = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                                  length, choice, close + 1);
        spell(spellings, chosen);
        choice += length + 1;
    }
}

GStrv spellings_of(const char *pattern)
{
    g_autoptr(GStrvBuilder) spellings = g_strv_builder_new();
    spell(spellings, pattern);
    return g_strv_builder_end(spellings);
}
