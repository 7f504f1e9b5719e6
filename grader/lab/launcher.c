#include "grader/lab/launcher.h"

bool parameter_type(const PtxSourceName *parameter, ElementType *type)
{
    return parameter->type_name && parameter->indirections < 2 &&
           element_type_parse(parameter->type_name, type);
}

/* Sizes are positive, so any integer type of 4 or 8 bytes takes them. */
static bool parameter_fits(const LabParameter *given, const PtxVariable *parameter)
{
    ElementType type = given->type;
    const bool is_known = parameter_type(&parameter->source, &type);
    const bool is_pointer = parameter->source.indirections > 0;
    const uint64_t size = parameter->size;
    const bool differs_in_sign = element_is_integer(type) && element_is_integer(given->type) &&
                                 element_size(type) == element_size(given->type);
    if (given->role != ROLE_SCALAR)
        return size == 8 && (type == given->type || differs_in_sign) && (is_pointer || !is_known);
    if (is_pointer)
        return false;
    if (element_is_integer(given->type))
        return size <= 8 && size >= MIN(4, element_size(given->type)) && element_is_integer(type);
    return size == MAX(4, element_size(given->type)) && type == given->type;
}

/* Why it cannot be called, or NULL. The caller frees it. */
static char *misfit(const Lab *lab, const SimtFunction *solve)
{
    if (solve->is_kernel)
        return g_strdup("solve is __global__, but it must be the host function that launches your "
                        "kernel. Give the kernel another name.");
    if (solve->n_parameters != lab->n_parameters)
        return g_strdup_printf("solve takes %u parameter%s, and lab %s passes %u.",
                               solve->n_parameters, solve->n_parameters == 1 ? "" : "s", lab->id,
                               lab->n_parameters);
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const LabParameter *given = &lab->parameters[i];
        g_autofree char *type = element_vector_name(given->type, given->width);
        if (!parameter_fits(given, solve->parameters[i]))
            return g_strdup_printf(
                "Parameter %u of solve has the wrong type: lab %s passes %s %s%s.", i + 1, lab->id,
                type, given->role == ROLE_SCALAR ? "" : "*", given->name);
    }
    return NULL;
}

static void warn_of_swapped_names(const Lab *lab, const SimtFunction *solve, uint32_t line,
                                  const char *advice, GPtrArray *findings)
{
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        for (uint32_t j = 0; j < lab->n_parameters; j++)
            if (i != j &&
                g_strcmp0(solve->parameters[i]->source.name, lab->parameters[j].name) == 0) {
                findings_add(findings, VERDICT_COMPILE_ERROR, SEVERITY_WARNING, line, advice,
                             "Parameter %u of solve is called %s, but it receives the lab's %s.",
                             i + 1, lab->parameters[j].name, lab->parameters[i].name);
                return;
            }
}

/* Whether a build has a supplied launcher, and yet its `solve` is on a line outside that. */
static bool is_replaced(const Build *build, guint line)
{
    const GArray *files = build->result->unit->source->files;
    const GatheredFile *last = &g_array_index(files, GatheredFile, files->len - 1);
    return g_str_equal(last->name, GATHER_EPILOGUE) && line && line < last->first_line;
}

const SimtFunction *launcher_find(const Lab *lab, const Build *build, GPtrArray *findings)
{
    const OutlineEntry *definition = outline_definition(&build->result->unit->outline, "solve");
    const uint32_t line = definition ? definition->function->line : 0;
    if (lab->has_launcher && is_replaced(build, line)) {
        findings_add(findings, VERDICT_COMPILE_ERROR, SEVERITY_ERROR, line, "Remove this function.",
                     "Lab %s supplies solve, and the file may not put another in its place.",
                     lab->id);
        return NULL;
    }
    uint32_t count;
    g_autofree char *signature = lab_signature(lab);
    g_autofree char *advice = g_strconcat(
        "Declare it as ", signature,
        lab->course_dir ? "" : ". If the file is for another lab, name that with --lab.", NULL);

    g_autofree char *why = NULL;
    const SimtFunction *functions = simt_program_functions(build->program, &count);
    for (const SimtFunction *solve = functions; solve != functions + count; solve++) {
        if (g_strcmp0(solve->source_name, "solve") != 0)
            continue;
        g_free(why);
        why = misfit(lab, solve);
        if (why)
            continue;
        warn_of_swapped_names(lab, solve, line, advice, findings);
        return solve;
    }
    if (why)
        findings_add(findings, VERDICT_COMPILE_ERROR, SEVERITY_ERROR, line, advice, "%s", why);
    else if (line)
        findings_add(findings, VERDICT_COMPILE_ERROR, SEVERITY_ERROR, line, advice,
                     "solve cannot be called from outside: it is static, inline or a template.");
    else
        findings_add(findings, VERDICT_COMPILE_ERROR, SEVERITY_ERROR, 0, NULL,
                     "The file has no solve: the host function that lab %s calls to launch your "
                     "kernel.",
                     lab->id);
    return NULL;
}
