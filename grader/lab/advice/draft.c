#include "grader/lab/advice/draft.h"

#include "base/list.h"
#include "grader/lab/launcher.h"
#include "grader/lab/spec/shape.h"

#include <string.h>

enum { MAX_KERNELS = 4, MAX_ARGUMENTS = 32 };

/* One kernel, and what has been worked out about calling it. */
typedef struct {
    const Lab *lab;
    const Outline *outline;
    const OutlineEntry *kernel;
    GArray *body;   /* its tokens */
    char *name;     /* with any template arguments */
    char *side;     /* of its tile or block, or NULL */
    Build instance; /* of a template */
    const SimtFunction *compiled;
    const LabParameter *buffers[MAX_ARGUMENTS]; /* for each of its parameters, one of the lab's */
    const char *values[MAX_ARGUMENTS];          /* or else an expression; or neither */
    bool reads_output;
} Drafter;

static void drafter_clear(Drafter *drafter)
{
    g_array_unref(drafter->body);
    g_free(drafter->name);
    g_free(drafter->side);
    build_clear(&drafter->instance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drafter, drafter_clear)

static const SourceToken *find(const Drafter *drafter, const char *pattern)
{
    return source_tokens_find(drafter->body, pattern);
}

/* ---- The kernel's parameters, from the compiler ---- */

/* The token that sizes a square shared tile, or that turns a thread's number into a row. */
static const SourceToken *side_token(const Drafter *drafter)
{
    const SourceToken *found = find(drafter, "__shared__ ANY ANY [ ANY ]");
    if (found)
        return found + 4;
    found = find(drafter, "threadIdx . x / ANY");
    return found && !find(drafter, "threadIdx . y") ? found + 4 : NULL;
}

/* Appends one argument: its default, the lab's type, or a size for a tile. Returns what follows. */
static guint append_template_argument(Drafter *drafter, guint at, GString *name)
{
    const Outline *outline = drafter->outline;
    const bool is_type = source_token_among(outline_token(outline, at), "typename class");
    const char *value = is_type ? element_cuda_name(drafter->lab->parameters[0].type)
                        : source_token_is(outline_token(outline, at), "bool") ? "true"
                                                                              : "16";
    while (at < drafter->kernel->parameters &&
           !source_token_among(outline_token(outline, at), ", > ="))
        at++;
    const SourceToken *parameter = outline_token(outline, at - 1), *side = side_token(drafter);
    const gsize start = name->len;
    if (source_token_is(outline_token(outline, at), "="))
        while (++at < drafter->kernel->parameters &&
               !source_token_among(outline_token(outline, at), ", >"))
            g_string_append_len(name, outline_token(outline, at)->text,
                                outline_token(outline, at)->length);
    else
        g_string_append(name, value);
    if (side && source_token_equal(side, parameter)) {
        g_free(drafter->side);
        drafter->side = g_strdup(name->str + start);
    }
    return at;
}

/* The compiler describes a template's parameters only in an instance. The kernels' bodies are left
 * out of that compile, since they may not be valid for our arguments. */
static const SimtFunction *instantiate(Drafter *drafter, const CudaSource *source,
                                       const CheckOptions *options)
{
    GString *name = g_string_new(drafter->name);
    for (guint at = drafter->kernel->first + 1;
         source_token_among(outline_token(drafter->outline, at), "< ,");) {
        g_string_append(name, at == drafter->kernel->first + 1 ? "<" : ", ");
        at = append_template_argument(drafter, at + 1, name);
    }
    g_free(drafter->name);
    drafter->name = g_string_free(g_string_append_c(name, '>'), FALSE);
    Build *build = &drafter->instance;
    build_start(build, source,
                &(CompileOptions){ .kind = COMPILE_DEBUG,
                                   .defines = options->defines,
                                   .instantiate = drafter->name,
                                   .omits_kernel_bodies = TRUE,
                                   .require_sandbox = options->grading,
                                   .cancel = options->cancel });
    if (!build_finish(build, NULL) || !build->program || !build->result->instantiated)
        return NULL;
    return simt_program_find(build->program, build->result->instantiated);
}

static Drafter drafter_for(const Lab *lab, const Build *build, const OutlineEntry *kernel,
                           const CheckOptions *options)
{
    const Unit *unit = build->result->unit;
    Drafter drafter = { .lab = lab,
                        .outline = &unit->outline,
                        .kernel = kernel,
                        .body = source_tokens_new(),
                        .name = source_token_text(kernel->function) };
    for (guint at = kernel->body; at < kernel->end; at++)
        g_array_append_vals(drafter.body, outline_token(&unit->outline, at), 1);
    drafter.side = side_token(&drafter) ? source_token_text(side_token(&drafter)) : NULL;
    drafter.compiled = kernel->is_template ? instantiate(&drafter, unit->source, options)
                                           : simt_program_find(build->program, drafter.name);
    if (drafter.compiled && drafter.compiled->n_parameters > MAX_ARGUMENTS)
        drafter.compiled = NULL;
    return drafter;
}

static const PtxSourceName *parameter_at(const Drafter *drafter, uint32_t index)
{
    return &drafter->compiled->parameters[index]->source;
}

static const char *name_at(const Drafter *drafter, uint32_t index)
{
    const char *name = parameter_at(drafter, index)->name;
    return name ? name : "";
}

static bool is_size(const Drafter *drafter, uint32_t index)
{
    ElementType type;
    const PtxSourceName *parameter = parameter_at(drafter, index);
    return !parameter->indirections && parameter_type(parameter, &type) && element_is_integer(type);
}

/* ---- Which argument is which ---- */

/* A, a, d_A and A_d are one name. */
static bool same_name(const char *theirs, const char *ours)
{
    theirs += g_str_has_prefix(theirs, "d_") ? 2 : 0;
    const size_t length = strlen(theirs) - (g_str_has_suffix(theirs, "_d") ? 2 : 0);
    return length == strlen(ours) && g_ascii_strncasecmp(theirs, ours, length) == 0;
}

/* The next `name[...]` from `*at` on: `*at` becomes its "[", and the result is just past its "]".
 */
static guint next_subscript(const Drafter *drafter, const char *name, guint *at)
{
    for (; *at < drafter->kernel->end; ++*at)
        if (source_token_is(outline_token(drafter->outline, *at), "[") &&
            source_token_is(outline_token(drafter->outline, *at - 1), name))
            return outline_skip_brackets(drafter->outline, *at);
    return 0;
}

static bool is_written(Drafter *drafter, const char *name)
{
    g_autofree char *whole = g_strdup_printf("atomicAdd ( %s", name),
                    *element = g_strdup_printf("atomicAdd ( & %s", name);
    bool adds = *name && (find(drafter, whole) || find(drafter, element)), sets = false;
    for (guint at = drafter->kernel->body, end; (end = next_subscript(drafter, name, &at)); at++) {
        const SourceToken *first = outline_token(drafter->outline, end),
                          *second = outline_token(drafter->outline, end + 1);
        adds |= source_token_is(first, "+") && source_token_is(second, "=");
        sets |= source_token_is(first, "=") && !source_token_is(second, "=");
    }
    drafter->reads_output |= adds && !sets;
    return adds || sets;
}

static bool is_taken(const Drafter *drafter, const LabParameter *given)
{
    for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++)
        if (drafter->buffers[i] == given || g_strcmp0(drafter->values[i], given->name) == 0)
            return true;
    return false;
}

/* What the kernel writes is an output. The other buffers go by name, and then in order. */
static void match_buffers(Drafter *drafter)
{
    const Lab *lab = drafter->lab;
    for (int round = 0; round < 3; round++)
        for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++)
            for (const LabParameter *given = lab->parameters;
                 given < lab->parameters + lab->n_parameters; given++) {
                if (!parameter_at(drafter, i)->indirections || drafter->buffers[i] ||
                    given->role == ROLE_SCALAR || is_taken(drafter, given))
                    continue;
                if (round == 0
                        ? given->role != ROLE_INPUT && is_written(drafter, name_at(drafter, i))
                        : round == 2 || same_name(name_at(drafter, i), given->name))
                    drafter->buffers[i] = given;
            }
}

/* A size that multiplies part of a subscript, as K does in A[row * K + k], is a row's length. */
static const char *size_by_use(const Drafter *drafter, const char *size)
{
    for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++) {
        const LabParameter *buffer = drafter->buffers[i];
        for (guint at = drafter->kernel->body, end;
             buffer && buffer->rows && (end = next_subscript(drafter, name_at(drafter, i), &at));)
            while (++at < end)
                if (source_token_is(outline_token(drafter->outline, at), size) &&
                    outline_holds(drafter->outline, at - 1, at + 2, "*"))
                    return buffer->columns;
    }
    return NULL;
}

/* The lab's own name, or one such as numARows, widthB or ldc. */
static const char *size_by_name(const Drafter *drafter, const char *size)
{
    static const char words[] = "num|_|(rows?|height|^h)|(col(umn)?s?|width|^ld|^w)";
    g_autoptr(GRegex) regex = g_regex_new(words, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(regex, size, -1, 0, "", 0, NULL);
    const bool counts_rows =
        g_regex_match_simple("row|^h", size, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    const Lab *lab = drafter->lab;
    for (const LabParameter *given = lab->parameters; given < lab->parameters + lab->n_parameters;
         given++) {
        if (given->role == ROLE_SCALAR && same_name(size, given->name) && !is_taken(drafter, given))
            return given->name;
        if (given->rows && strlen(rest) < strlen(size) && same_name(rest, given->name))
            return counts_rows ? given->rows : given->columns;
    }
    return NULL;
}

static const char *next_scalar(const Drafter *drafter, bool is_integer)
{
    const Lab *lab = drafter->lab;
    for (const LabParameter *given = lab->parameters; given < lab->parameters + lab->n_parameters;
         given++)
        if (given->role == ROLE_SCALAR && element_is_integer(given->type) == is_integer &&
            !is_taken(drafter, given))
            return given->name;
    return NULL;
}

static void match_scalars(Drafter *drafter)
{
    for (int round = 0; round < 3; round++)
        for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++) {
            const char *name = name_at(drafter, i), **value = &drafter->values[i];
            if (*value || parameter_at(drafter, i)->indirections)
                continue;
            if (round == 0)
                *value = is_size(drafter, i) ? size_by_use(drafter, name) : NULL;
            else if (round == 1)
                *value = size_by_name(drafter, name);
            else if (same_name(name, "alpha") || same_name(name, "beta"))
                *value = same_name(name, "alpha") ? "1.0f" : "0.0f";
            else
                *value = next_scalar(drafter, is_size(drafter, i));
            drafter->reads_output |= g_strcmp0(*value, "0.0f") == 0;
        }
}

/* What stops any launcher from working, in words; or NULL. */
static char *describe_needs(const Drafter *drafter)
{
    const Lab *lab = drafter->lab;
    g_autoptr(GPtrArray) missing = list_new();
    for (const LabParameter *given = lab->parameters; given < lab->parameters + lab->n_parameters;
         given++)
        if (!is_taken(drafter, given))
            list_add(missing, "%s", given->name);
    g_autofree char *names = list_join(missing, ", ", LAB_MAX_PARAMETERS);
    if (missing->len)
        return g_strdup_printf(
            "%s has no parameter for the lab's %s. The lab calls solve with many "
            "sizes, equal and unequal, so the kernel needs all of the lab's "
            "arguments as parameters. Add them, and paste this draft at the end of the file.",
            drafter->name, names);
    for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++)
        if (!drafter->buffers[i] && !drafter->values[i])
            return g_strdup_printf(
                "Paste this draft at the end of the file. It still needs a value "
                "for parameter %u of %s, where the comment is.",
                i + 1, drafter->name);
    return NULL;
}

/* ---- Writing the draft ---- */

/* The last buffer that is more than one element. */
static const LabParameter *widest_buffer(const Lab *lab)
{
    const LabParameter *chosen = NULL;
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++)
        if (p->role != ROLE_SCALAR && (!chosen || p->rows || !g_str_equal(p->columns, "1")))
            chosen = p;
    return chosen;
}

static char *count_elements(const LabParameter *buffer)
{
    return buffer->rows ? g_strdup_printf("%s * %s", buffer->rows, buffer->columns)
                        : g_strdup(buffer->columns);
}

static bool has_grid_in_2d(const Drafter *drafter)
{
    return widest_buffer(drafter->lab)->rows && find(drafter, "blockIdx . y");
}

static void append_launch_shape(GString *text, const Drafter *drafter, bool has_rows_along_x)
{
    const LabParameter *buffer = widest_buffer(drafter->lab);
    if (!has_grid_in_2d(drafter)) {
        g_autofree char *count = count_elements(buffer);
        g_string_append_printf(
            text, "    dim3 block(%s);\n    dim3 grid((%s + block.x - 1) / block.x);\n",
            drafter->side && !buffer->rows ? drafter->side : "256", count);
        return;
    }
    const char *side = drafter->side ? drafter->side : "16";
    g_string_append_printf(text,
                           "    const int side = %s;\n    dim3 block(side%s side);\n"
                           "    dim3 grid((%s + side - 1) / side, (%s + side - 1) / side);\n",
                           side, find(drafter, "threadIdx . y") ? "," : " *",
                           has_rows_along_x ? buffer->rows : buffer->columns,
                           has_rows_along_x ? buffer->columns : buffer->rows);
}

static void append_call(GString *text, const Drafter *drafter)
{
    const Lab *lab = drafter->lab;
    for (const LabParameter *given = lab->parameters; given < lab->parameters + lab->n_parameters;
         given++) {
        g_autofree char *count = given->role == ROLE_OUTPUT ? count_elements(given) : NULL;
        if (count && drafter->reads_output)
            g_string_append_printf(
                text, "    cudaMemset(%s, 0, sizeof *%s * %s); // the kernel reads it\n",
                given->name, given->name, count);
    }
    g_string_append_printf(
        text, "    %s<<<grid, block%s>>>(", drafter->name,
        find(drafter, "extern __shared__") ? ", 2 * block.x * block.y * sizeof(float)" : "");
    for (uint32_t i = 0; i < drafter->compiled->n_parameters; i++) {
        const LabParameter *buffer = drafter->buffers[i];
        g_string_append(text, i ? ", " : "");
        if (buffer && buffer->role == ROLE_INPUT && !parameter_at(drafter, i)->is_const)
            g_string_append_printf(text, "(%s *)", element_cuda_name(buffer->type));
        if (buffer || drafter->values[i])
            g_string_append(text, buffer ? buffer->name : drafter->values[i]);
        else
            g_string_append_printf(text, "/* %s */", name_at(drafter, i));
    }
    g_string_append(text, ");\n");
}

/* A macro such as `#define N 1024` would replace the draft's own names. */
static GString *start_draft(const Lab *lab, const CudaSource *source)
{
    GString *text = g_string_new(NULL);
    static const char *const locals[] = { "grid", "block", "side" };
    for (uint32_t i = 0; i < lab->n_parameters + G_N_ELEMENTS(locals); i++) {
        const char *name =
            i < lab->n_parameters ? lab->parameters[i].name : locals[i - lab->n_parameters];
        g_autofree char *definition = g_strconcat("# define ", name, NULL);
        if (source_tokens_find(source->tokens, definition))
            g_string_append_printf(text, "#undef %s\n", name);
    }
    g_autofree char *signature = lab_signature(lab);
    g_string_append_printf(text, "%s\n{\n", signature);
    return text;
}

static char *write_draft(const Drafter *drafter, const CudaSource *source, bool has_rows_along_x)
{
    GString *text = start_draft(drafter->lab, source);
    append_launch_shape(text, drafter, has_rows_along_x);
    append_call(text, drafter);
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}

/* ---- Trying it ---- */

static bool works(const Lab *lab, const CudaSource *source, const char *draft,
                  const CheckOptions *options)
{
    const gsize end = g_array_index(source->files, GatheredFile, 0).end;
    g_autofree char *whole =
        g_strdup_printf("%.*s\n%s%s", (int)end, source->text, draft, source->text + end);
    CheckOptions quiet = *options;
    quiet.progress = NULL;
    quiet.shape = NULL;
    g_autoptr(Report) report = check_source(lab, whole, &quiet, NULL);
    return report && (report->verdict == VERDICT_PASS || report->verdict == VERDICT_GOAL_MISSED);
}

/* Returns the best draft for one kernel. `*advice` is NULL if it works. */
static char *draft_for_kernel(Drafter *drafter, const CudaSource *source,
                              const CheckOptions *options, char **advice)
{
    match_buffers(drafter);
    match_scalars(drafter);
    const bool has_rows_along_x = find(drafter, "row = ANY . x") || find(drafter, "x = ANY . x");
    g_autofree char *draft = write_draft(drafter, source, has_rows_along_x);
    if ((*advice = describe_needs(drafter)) || works(drafter->lab, source, draft, options))
        return g_steal_pointer(&draft);
    g_autofree char *turned = write_draft(drafter, source, !has_rows_along_x);
    if (has_grid_in_2d(drafter) && works(drafter->lab, source, turned, options))
        return g_steal_pointer(&turned);
    *advice = g_strdup_printf(
        "Paste this draft at the end of the file. It gives each output a thread, and "
        "%s does not pass when launched so: it needs your own block and grid, or "
        "has a fault that the next run will show.",
        drafter->name);
    return g_steal_pointer(&draft);
}

/* Kernels are tried from the last, since a file's final version tends to come there. */
char *draft_launcher(const Lab *lab, const Build *build, const CheckOptions *options, char **advice)
{
    const Unit *unit = build->result->unit;
    const GPtrArray *kernels = unit->outline.kernels;
    g_autofree char *best = NULL, *best_advice = NULL;
    guint least = G_MAXUINT;
    for (guint tried = 0; tried < MIN(kernels->len, MAX_KERNELS) && (!best || best_advice);
         tried++) {
        g_auto(Drafter) drafter =
            drafter_for(lab, build, kernels->pdata[kernels->len - 1 - tried], options);
        if (!drafter.compiled)
            continue;
        g_autofree char *needs = NULL,
                        *draft = draft_for_kernel(&drafter, unit->source, options, &needs);
        const guint distance = ABS((int)drafter.compiled->n_parameters - (int)lab->n_parameters);
        if (!needs || distance < least) {
            least = distance;
            g_free(best);
            g_free(best_advice);
            best = g_steal_pointer(&draft);
            best_advice = g_steal_pointer(&needs);
        }
    }
    if (best) {
        *advice = g_strdup(best_advice ? best_advice : DRAFT_WORKS);
        return g_steal_pointer(&best);
    }
    *advice = g_strdup("Paste this draft at the end of the file, and launch your kernel in it.");
    return g_string_free(g_string_append(start_draft(lab, unit->source),
                                         "    /* your_kernel<<<grid, block>>>(...); */\n}\n"),
                         FALSE);
}
