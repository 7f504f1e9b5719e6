#include "grader/lab/spec/lab.h"

#include "grader/lab/problem/reference.h"
#include "grader/lab/spec/scope.h"

Lab *lab_new_gemm(void)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "like", "gemm");
    Lab *lab = lab_parse("gemm", 1, json, NULL, NULL);
    g_assert(lab);
    return lab;
}

void lab_free(Lab *lab)
{
    if (!lab)
        return;
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        g_free(lab->parameters[i].name);
        g_free(lab->parameters[i].rows);
        g_free(lab->parameters[i].columns);
        g_free(lab->parameters[i].value);
    }
    for (uint32_t i = 0; i < lab->n_goals; i++) {
        g_free(lab->goals[i].text);
        g_free(lab->goals[i].measure);
        g_free(lab->goals[i].advice);
    }
    void *const owned[] = {
        lab->id,      lab->course_dir,     lab->flops,
        lab->budget,  lab->reference_path, lab->reference_source,
        lab->goals,   lab->device,         lab->starter_path,
        lab->starter, lab->solution_path,  lab->solution,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
    g_array_unref(lab->small_shapes);
    g_array_unref(lab->large_shapes);
    g_array_unref(lab->grading_shapes);
    g_array_unref(lab->gpu_shapes);
    g_strfreev(lab->dimensions);
    cJSON_Delete(lab->json);
    g_free(lab);
}

char *lab_signature(const Lab *lab)
{
    GString *text = g_string_new("extern \"C\" void solve(");
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const LabParameter *parameter = &lab->parameters[i];
        g_string_append_printf(text, "%s%s%s %s%s", i ? ", " : "",
                               parameter->role == ROLE_INPUT ? "const " : "",
                               element_cuda_name(parameter->type),
                               parameter->role == ROLE_SCALAR ? "" : "*", parameter->name);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

bool lab_is_gemm(const Lab *lab)
{
    return lab->reference == reference_find("gemm", NULL);
}

double lab_evaluate(const Lab *lab, const char *expression, const Shape *shape)
{
    Scope scope = { 0 };
    scope_add_shape(&scope, lab, shape);
    return scope_evaluate(&scope, expression);
}
