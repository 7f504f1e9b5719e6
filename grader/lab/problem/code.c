#include "grader/lab/problem/code.h"

#include "base/error.h"
#include "grader/lab/build.h"
#include "grader/lab/spec/device.h"

#include <string.h>

enum {
    BLOCK = 128,
    ELEMENT_BUDGET = 20000, /* warp instructions */
    PIECE = 64,             /* elements of a huge array that are generated at once, at the least */
    MAX_PIECES = 64,        /* at once, when it is read from one end to the other */
    N_KEPT_PIECES = 1 << 15,
};

struct LabCode {
    const Lab *lab;
    GMutex lock; /* a program serves one run at a time */
    Build build;
    GError *failure;
};

/* ---- The kernels that call the author's functions ---- */

#define EACH_ELEMENT                                                           \
    ")\n{\n"                                                                   \
    "    const size_t wt_i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n" \
    "    if (wt_i < wt_count)\n"

static void write_generator(GString *text, const Lab *lab, const LabParameter *input)
{
    g_autofree char *type = element_vector_name(input->type, input->width);
    g_string_append_printf(text,
                           "extern \"C\" __global__ void wt_generate_%s(size_t wt_first, "
                           "size_t wt_count, %s *wt_out, unsigned wt_seed",
                           input->name, type);
    for (guint d = 0; lab->dimensions[d]; d++)
        g_string_append_printf(text, ", int wt_%u", d);
    g_string_append_printf(text, EACH_ELEMENT "        wt_out[wt_i] = ::%s(wt_first + wt_i",
                           input->generator);
    for (guint d = 0; lab->dimensions[d]; d++)
        g_string_append_printf(text, ", wt_%u", d);
    g_string_append(text, ", wt_seed);\n}\n");
}

static void write_checker(GString *text, const Lab *lab, const LabParameter *output)
{
    g_autofree char *type = element_vector_name(output->type, output->width);
    g_string_append_printf(text,
                           "extern \"C\" __global__ void wt_check_%s(size_t wt_first, "
                           "size_t wt_count, bool *wt_out, const %s *wt_expected",
                           output->name, type);
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        g_autofree char *declaration = lab_parameter_declaration(&lab->parameters[i]);
        g_string_append_printf(text, ", %s", declaration);
    }
    g_string_append_printf(text,
                           EACH_ELEMENT "        wt_out[wt_i] = ::%s(wt_first + wt_i, wt_expected",
                           output->checker);
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        g_string_append_printf(text, ", %s", lab->parameters[i].name);
    g_string_append(text, ");\n}\n");
}

static CudaSource *write_source(const Lab *lab)
{
    g_autoptr(GString) kernels = g_string_new(NULL);
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++) {
        if (p->generator)
            write_generator(kernels, lab, p);
        if (p->checker)
            write_checker(kernels, lab, p);
    }
    g_autoptr(GString) whole = g_string_new(lab->reference_source);
    gather_append(whole, GATHER_EPILOGUE, kernels->str);
    return cuda_source_new(whole->str, whole->len);
}

/* ---- Compiling ---- */

LabCode *lab_code_new(const Lab *lab)
{
    LabCode *code = g_new0(LabCode, 1);
    code->lab = lab;
    g_mutex_init(&code->lock);
    return code;
}

void lab_code_free(LabCode *code)
{
    build_clear(&code->build);
    g_clear_error(&code->failure);
    g_mutex_clear(&code->lock);
    g_free(code);
}

void lab_code_start(LabCode *code)
{
    if (!code)
        return;
    g_mutex_lock(&code->lock);
    if (!code->build.job) {
        g_autoptr(CudaSource) source = write_source(code->lab);
        build_start(&code->build, source, &(CompileOptions){ .kind = COMPILE_OPTIMISED });
    }
    g_mutex_unlock(&code->lock);
}

static gboolean finish_build(LabCode *code, GError **error)
{
    if (!build_finish(&code->build, error))
        return FALSE;
    g_autoptr(GPtrArray) findings = findings_new();
    build_add_errors(&code->build, findings);
    const Finding *fault = findings_winner(findings);
    if (!fault)
        return TRUE;
    guint line = fault->line;
    const GatheredFile *file = gather_place(code->build.result->unit->source->files, &line);
    if (g_str_equal(file->name, GATHER_EPILOGUE))
        return input_error(error,
                           "lab.reference: %s: a generator or a checker cannot be called as "
                           "docs/writing-labs.md describes: %s",
                           code->lab->reference_path, fault->message);
    return input_error(error, "lab.reference: %s:%u: %s",
                       *file->name ? file->name : code->lab->reference_path, line, fault->message);
}

gboolean lab_code_wait(LabCode *code, GError **error)
{
    if (!code)
        return TRUE;
    lab_code_start(code);
    g_mutex_lock(&code->lock);
    const gboolean is_built =
        !code->failure && (code->build.program || finish_build(code, &code->failure));
    if (!is_built)
        g_propagate_error(error, g_error_copy(code->failure));
    g_mutex_unlock(&code->lock);
    return is_built;
}

/* ---- Running ---- */

/* One launch of a kernel above. */
typedef struct {
    LabCode *code;
    Runtime *runtime;
    uint64_t arguments[4 + LAB_MAX_PARAMETERS + LAB_MAX_DIMENSIONS];
    uint32_t n_arguments;
} Call;

static void call_clear(Call *call)
{
    runtime_free(call->runtime);
    g_mutex_unlock(&call->code->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

static void pass_value(Call *call, uint64_t bits)
{
    call->arguments[call->n_arguments++] = bits;
}

/* NULL `contents` make it the array of results. */
static void pass_buffer(Call *call, const char *name, const void *contents, uint64_t size,
                        uint32_t element_size)
{
    const SimtBuffer buffer = { name, contents ? SIMT_INPUT : SIMT_OUTPUT, size, element_size,
                                .contents = contents };
    pass_value(call, simt_run_add_buffer(runtime_device(call->runtime), &buffer));
}

/* Passes the three arguments that both kinds of kernel start with. */
static Call call_begin(LabCode *code, uint64_t first, uint64_t count, uint32_t result_size)
{
    g_mutex_lock(&code->lock);
    SimtOptions options = device_run_options(lab_device(code->lab, NULL, NULL));
    options.max_instructions = ELEMENT_BUDGET * (count + 1000);
    options.max_output = 1U << 28; /* a checker may print a line for every element */
    Call call = { code, .runtime = runtime_new(code->build.program, &options) };
    pass_value(&call, first);
    pass_value(&call, count);
    pass_buffer(&call, "its result", NULL, count * result_size, result_size);
    return call;
}

/* Returns the results, which last as long as the call; or NULL, with an error. */
static const void *call_make(const Call *call, const char *verb, const LabParameter *parameter,
                             GError **error)
{
    g_autofree char *name = g_strconcat("wt_", verb, "_", parameter->name, NULL);
    const void *places[G_N_ELEMENTS(call->arguments)];
    for (uint32_t i = 0; i < call->n_arguments; i++)
        places[i] = &call->arguments[i];
    const Dim3 grid = { (uint32_t)((call->arguments[1] + BLOCK - 1) / BLOCK), 1, 1 };
    runtime_run_kernel(call->runtime, simt_program_find(call->code->build.program, name), grid,
                       (Dim3){ (uint32_t)MIN(BLOCK, call->arguments[1]), 1, 1 }, 0, places);
    const SimtRun *run = runtime_device(call->runtime);
    const Finding *fault = findings_winner(simt_run_findings(run));
    if (!fault)
        return simt_run_contents(run, call->arguments[2]);
    input_error(error, "%s", fault->message);
    return NULL;
}

/* ---- Generators ---- */

/* A generated input, and the pieces of it that were read lately. */
typedef struct {
    LabCode *code;
    const LabParameter *parameter;
    Shape shape;
    uint32_t seed;
    uint32_t element_size;
    uint64_t count;

    GMutex lock;
    uint64_t *numbers; /* of the piece in each place, from 1 */
    uint8_t *pieces;
    uint64_t next;      /* the piece after those generated last */
    uint32_t n_at_once; /* which doubles while reads go straight on */
} Generated;

static Generated generated_of(const Problem *problem, const ProblemArgument *input)
{
    const LabParameter *parameter = input->parameter;
    const uint32_t size = element_size(parameter->type) * parameter->width;
    return (Generated){ problem->lab->code,      parameter, problem->shape,
                        problem->generator_seed, size,      .count = input->size / size };
}

static gboolean generate(const Generated *input, uint64_t first, uint64_t count, void *bytes,
                         GError **error)
{
    if (!lab_code_wait(input->code, error))
        return FALSE;
    g_auto(Call) call = call_begin(input->code, first, count, input->element_size);
    pass_value(&call, input->seed);
    for (uint32_t d = 0; d < input->shape.n_sizes; d++)
        pass_value(&call, input->shape.sizes[d]);
    const void *results = call_make(&call, "generate", input->parameter, error);
    if (results)
        memcpy(bytes, results, count * input->element_size);
    else
        g_prefix_error(error,
                       "lab.reference: the generator %s fails: ", input->parameter->generator);
    return results != NULL;
}

gboolean lab_code_generate(const Problem *problem, const ProblemArgument *input, GError **error)
{
    const Generated generated = generated_of(problem, input);
    return generate(&generated, 0, generated.count, input->contents, error);
}

static void generated_free(gpointer data)
{
    Generated *input = data;
    g_mutex_clear(&input->lock);
    g_free(input->numbers);
    g_free(input->pieces);
    g_free(input);
}

GBytes *lab_code_recipe(const Problem *problem, const ProblemArgument *input)
{
    Generated *generated = g_new(Generated, 1);
    *generated = generated_of(problem, input);
    g_mutex_init(&generated->lock);
    generated->numbers = g_new0(uint64_t, N_KEPT_PIECES);
    generated->pieces = g_malloc0_n(N_KEPT_PIECES, (gsize)PIECE * generated->element_size);
    return g_bytes_new_with_free_func(generated, sizeof *generated, generated_free, generated);
}

static const uint8_t *find_piece(Generated *input, uint64_t piece)
{
    const uint64_t place = piece % N_KEPT_PIECES, first = piece * PIECE;
    uint8_t *bytes = input->pieces + place * PIECE * input->element_size;
    if (input->numbers[place] == piece + 1 || first >= input->count)
        return bytes;
    input->n_at_once = piece == input->next ? CLAMP(2 * input->n_at_once, 1, MAX_PIECES) : 1;
    const uint64_t n_pieces = MIN(input->n_at_once, N_KEPT_PIECES - place);
    const uint64_t count = MIN(n_pieces * PIECE, input->count - first);
    if (!generate(input, first, count, bytes, NULL))
        memset(bytes, 0, count * input->element_size);
    for (uint64_t i = 0; i < n_pieces; i++)
        input->numbers[place + i] = piece + i + 1;
    input->next = piece + n_pieces;
    return bytes;
}

void lab_code_fill(const void *recipe, uint64_t offset, uint32_t size, void *bytes)
{
    Generated *input = (Generated *)recipe; /* what it remembers is no part of its value */
    const uint32_t piece_size = PIECE * input->element_size;
    g_mutex_lock(&input->lock);
    for (uint32_t done = 0; done < size;) {
        const uint32_t within = (uint32_t)((offset + done) % piece_size);
        const uint32_t count = MIN(size - done, piece_size - within);
        memcpy((uint8_t *)bytes + done, find_piece(input, (offset + done) / piece_size) + within,
               count);
        done += count;
    }
    g_mutex_unlock(&input->lock);
}

/* ---- Checkers ---- */

typedef struct {
    const Problem *problem;
    const ProblemArgument *output;
    const void *const *got;
    const void *expected;
} Inspection;

/* `printed` may be NULL. */
static bool *inspect(const Inspection *inspection, uint64_t first, uint64_t count, char **printed,
                     GError **error)
{
    const Problem *problem = inspection->problem;
    const LabParameter *judged = inspection->output->parameter;
    g_auto(Call) call = call_begin(problem->lab->code, first, count, sizeof(bool));
    pass_buffer(&call, "expected", inspection->expected, inspection->output->size,
                element_size(judged->type) * judged->width);
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const ProblemArgument *argument = &problem->arguments[i];
        const LabParameter *parameter = argument->parameter;
        if (parameter->role == ROLE_SCALAR)
            pass_value(&call, argument->bits);
        else
            pass_buffer(&call, parameter->name,
                        parameter->role == ROLE_INPUT ? argument->contents : inspection->got[i],
                        argument->size, element_size(parameter->type) * parameter->width);
    }
    const bool *results = call_make(&call, "check", judged, error);
    const char *output = simt_run_output(runtime_device(call.runtime));
    if (printed && output && *output)
        *printed = g_strstrip(g_strdup(output));
    return results ? g_memdup2(results, count) : NULL;
}

bool *lab_code_check(const Problem *problem, const ProblemArgument *output, const void *const *got,
                     const void *expected, uint64_t count, char **remark)
{
    const Inspection inspection = { problem, output, got, expected };
    g_autoptr(GError) error = NULL;
    *remark = NULL;
    bool *is_right = lab_code_wait(problem->lab->code, &error)
                         ? inspect(&inspection, 0, count, NULL, &error)
                         : NULL;
    if (!is_right) {
        *remark =
            g_strconcat("The lab's checker could not follow these values: ", error->message, NULL);
        return NULL;
    }
    const bool *wrong = memchr(is_right, false, count);
    if (wrong)
        g_free(inspect(&inspection, (uint64_t)(wrong - is_right), 1, remark, NULL));
    return is_right;
}
