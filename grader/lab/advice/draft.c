#include "grader/lab/advice/draft.h"

#include "grader/lab/launcher.h"

#include <string.h>

/* "name<float, 1>": an instance of a template, with 1 for each parameter that is not a type. */
static char *any_instance(const Outline *outline, const SourceKernel *kernel)
{
    const OutlineEntry *definition = kernel->definition;
    GString *name = g_string_new(kernel->name);
    int depth = 0;
    for (guint i = definition->first + 1; i < definition->parameters; i++) {
        const SourceToken *token = outline_token(outline, definition, i);
        depth += source_token_among(token, "< (") - source_token_among(token, "> )");
        if (depth == 0)
            break;
        if (depth == 1 && source_token_among(token, "< ,"))
            g_string_append_printf(name, "%c%s", *token->text,
                                   source_token_among(token + 1, "typename class") ? "float" : "1");
    }
    return g_string_free(g_string_append_c(name, '>'), FALSE);
}

/* The compiler describes a template's parameters only in an instance. The template's body is left
 * out of that compile, since it may not be valid for our arguments. */
static const SimtFunction *instantiate(const CudaSource *source, const SourceKernel *kernel,
                                       CompileOptions options, Build *build)
{
    const SourceToken *body =
        outline_token(&source->outline, kernel->definition, kernel->definition->body);
    const SourceToken *last =
        outline_token(&source->outline, kernel->definition, kernel->definition->end - 1);
    g_autofree char *text =
        g_strdup_printf("%.*s{%s", (int)(body->text - source->text), source->text, last->text);
    g_autoptr(CudaSource) hollow = cuda_source_new(text, strlen(text));
    g_autofree char *name = any_instance(&source->outline, kernel);
    options.instantiate = name;
    build_start(build, hollow, &options);
    if (!build_finish(build, NULL) || !build->program || !build->result->instantiated)
        return NULL;
    return simt_program_find(build->program, build->result->instantiated);
}

/* A, a, d_A and A_d are one name. */
static bool same_name(const char *theirs, const char *ours)
{
    if (!theirs)
        return false;
    theirs += g_str_has_prefix(theirs, "d_") ? 2 : 0;
    const size_t length = strlen(theirs) - (g_str_has_suffix(theirs, "_d") ? 2 : 0);
    return length == strlen(ours) && g_ascii_strncasecmp(theirs, ours, length) == 0;
}

/* The lab's parameter of that name, or else the next of its kind. `used` has a bit for each. */
static const LabParameter *argument_for(const Lab *lab, const PtxSourceName *wanted, uint32_t *used)
{
    ElementType type;
    const bool is_real = parameter_type(wanted, &type) && !element_is_integer(type);
    const bool is_pointer = wanted->indirections > 0;
    for (int by_name = 1; by_name >= 0; by_name--)
        for (uint32_t i = 0; i < lab->n_parameters; i++) {
            const LabParameter *given = &lab->parameters[i];
            if (is_pointer != (given->role != ROLE_SCALAR) ||
                (!is_pointer && is_real == element_is_integer(given->type)))
                continue;
            if (by_name ? same_name(wanted->name, given->name) : !(*used & 1U << i)) {
                *used |= 1U << i;
                return given;
            }
        }
    return NULL;
}

static char *write_call(const Lab *lab, const SourceKernel *kernel, const SimtFunction *compiled)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s<<<grid, block>>>(", kernel->name,
                    kernel->definition->is_template ? "</* template arguments */>" : "");
    uint32_t used = 0;
    for (uint32_t i = 0; i < compiled->n_parameters; i++) {
        const PtxSourceName *wanted = &compiled->parameters[i]->source;
        const LabParameter *given = argument_for(lab, wanted, &used);
        g_string_append(text, i ? ", " : "");
        if (given && given->role == ROLE_INPUT && !wanted->is_const)
            g_string_append_printf(text, "(%s *)", element_cuda_name(given->type));
        if (given)
            g_string_append(text, given->name);
        else if (same_name(wanted->name, "alpha") || same_name(wanted->name, "beta"))
            g_string_append(text, same_name(wanted->name, "alpha") ? "1.0f" : "0.0f");
        else
            g_string_append_printf(text, "/* %s */", wanted->name ? wanted->name : "argument");
    }
    return g_string_free(g_string_append(text, ");"), FALSE);
}

/* A launch of the last kernel of those whose number of parameters is nearest to the lab's. */
static char *likeliest_call(const Lab *lab, const Build *build, const CompileOptions *options)
{
    enum { MAX_TEMPLATES = 4 };
    const GArray *kernels = build->source->outline.kernels;
    char *call = g_strdup("/* your_kernel<<<grid, block>>>(...); */");
    for (guint i = kernels->len, least = G_MAXUINT, templates = 0; i-- > 0 && least > 0;) {
        const SourceKernel *kernel = &g_array_index(kernels, SourceKernel, i);
        g_auto(Build) instance = { 0 };
        const SimtFunction *compiled = simt_program_find(build->program, kernel->name);
        if (!compiled && kernel->definition->is_template && templates++ < MAX_TEMPLATES)
            compiled = instantiate(build->source, kernel, *options, &instance);
        const guint distance =
            compiled ? (guint)ABS((int)compiled->n_parameters - (int)lab->n_parameters) : G_MAXUINT;
        if (distance < least) {
            least = distance;
            g_free(call);
            call = write_call(lab, kernel, compiled);
        }
    }
    return call;
}

/* The last buffer that is more than one element. */
static const LabParameter *widest_buffer(const Lab *lab)
{
    const LabParameter *chosen = NULL;
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++)
        if (p->role != ROLE_SCALAR && (!chosen || p->rows || !g_str_equal(p->columns, "1")))
            chosen = p;
    return chosen;
}

/* The kernel's text shows how it expects to be launched. */
static void append_launch_shape(GString *text, const Lab *lab, const GArray *tokens)
{
    const LabParameter *buffer = widest_buffer(lab);
    if (!buffer->rows || !source_tokens_find(tokens, "blockIdx . y")) {
        g_string_append_printf(text,
                               "    dim3 block(256);\n"
                               "    dim3 grid((%s%s%s + block.x - 1) / block.x);\n",
                               buffer->rows ? buffer->rows : "", buffer->rows ? " * " : "",
                               buffer->columns);
        return;
    }
    const SourceToken *tile = source_tokens_find(tokens, "__shared__ ANY ANY [ ANY ] [");
    g_autofree char *side = tile ? source_token_text(tile + 4) : g_strdup("16");
    const bool rows_along_x = source_tokens_find(tokens, "row = ANY . x");
    g_string_append_printf(
        text,
        "    dim3 block(%s, %s);\n"
        "    dim3 grid((%s + block.x - 1) / block.x, (%s + block.y - 1) / block.y);\n",
        side, side, rows_along_x ? buffer->rows : buffer->columns,
        rows_along_x ? buffer->columns : buffer->rows);
}

char *draft_launcher(const Lab *lab, const Build *build, const CompileOptions *options)
{
    g_autofree char *signature = lab_signature(lab), *call = likeliest_call(lab, build, options);
    GString *text = g_string_new(signature);
    g_string_append(text, "\n{\n");
    append_launch_shape(text, lab, build->source->trimmed.tokens);
    g_string_append_printf(text, "    %s\n}\n", call);
    return g_string_free(text, FALSE);
}
