#include "grader/lab/problem/code.h"

#include "base/error.h"
#include "grader/lab/build.h"
#include "grader/lab/spec/device.h"
#include "simt/sample.h"

#include <string.h>

enum {
    BLOCK = 128,
    ELEMENT_BUDGET = 20000, /* warp instructions */
    BATCH = 1 << 20, /* elements for one launch, which bounds the memory that its checks take */
    PIECE = 32,      /* elements of a huge array that are generated at once */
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
                           "size_t wt_count, %s *wt_out, size_t wt_mask, unsigned wt_seed",
                           input->name, type);
    for (guint d = 0; lab->dimensions[d]; d++)
        g_string_append_printf(text, ", int wt_%u", d);
    g_string_append_printf(text,
                           EACH_ELEMENT "        wt_out[wt_i & wt_mask] = ::%s(wt_first + wt_i",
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
                           "size_t wt_count, unsigned *wt_out, const %s *wt_expected",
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

/* A kernel above, and its arguments. */
typedef struct {
    Runtime *runtime;
    const SimtFunction *kernel;
    uint64_t arguments[5 + LAB_MAX_PARAMETERS];
    uint32_t n_arguments;
} KernelCall;

enum { FIRST_ARGUMENT, COUNT_ARGUMENT, RESULT_ARGUMENT };

static void call_clear(KernelCall *call)
{
    runtime_free(call->runtime);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelCall, call_clear)

/* Passes the range of elements, which both kinds of kernel start with. `sampling` may be NULL. */
static KernelCall call_begin(const Lab *lab, SimtProgram *program, const char *verb,
                             const LabParameter *parameter, uint64_t first, uint64_t count,
                             const SimtSampling *sampling)
{
    g_autofree char *name = g_strconcat("wt_", verb, "_", parameter->name, NULL);
    SimtOptions options = device_run_options(lab_device(lab, NULL, NULL));
    options.max_instructions = ELEMENT_BUDGET * (count + 1000);
    options.max_output = 1U << 28; /* a checker may print a line for every element */
    options.sampling = sampling;
    return (KernelCall){
        runtime_new(program, &options), simt_program_find(program, name), { first, count }, 2
    };
}

static void pass_value(KernelCall *call, uint64_t bits)
{
    call->arguments[call->n_arguments++] = bits;
}

/* NULL `contents` make it the array of results. */
static void pass_buffer(KernelCall *call, const char *name, const void *contents, uint64_t size,
                        uint32_t element_size)
{
    const SimtBuffer buffer = { name, contents ? SIMT_INPUT : SIMT_OUTPUT, size, element_size,
                                .contents = contents };
    pass_value(call, simt_run_add_buffer(runtime_device(call->runtime), &buffer));
}

/* Runs the call on at most BATCH of its elements, after the first `done`. Returns their results,
 * which last until the next batch; or NULL, with an error. */
static const void *call_make(const KernelCall *call, uint64_t done, GError **error)
{
    const uint64_t first = call->arguments[FIRST_ARGUMENT] + done;
    const uint64_t count = MIN(call->arguments[COUNT_ARGUMENT] - done, BATCH);
    const void *places[G_N_ELEMENTS(call->arguments)] = { &first, &count };
    for (uint32_t i = RESULT_ARGUMENT; i < call->n_arguments; i++)
        places[i] = &call->arguments[i];
    runtime_run_kernel(call->runtime, call->kernel,
                       (Dim3){ (uint32_t)((count + BLOCK - 1) / BLOCK), 1, 1 },
                       (Dim3){ (uint32_t)MIN(BLOCK, count), 1, 1 }, 0, places);
    const SimtRun *run = runtime_device(call->runtime);
    const Finding *fault = findings_winner(simt_run_findings(run));
    if (!fault)
        return simt_run_contents(run, call->arguments[RESULT_ARGUMENT]);
    input_error(error, "%s", fault->message);
    return NULL;
}

/* ---- Generators ---- */

/* With `sampling`, every block stores its piece in the same small array. */
static KernelCall generator_call(const Problem *problem, const ProblemArgument *input,
                                 SimtProgram *program, const SimtSampling *sampling)
{
    const uint32_t size = lab_parameter_size(input->parameter);
    const uint64_t count = input->size / size;
    KernelCall call =
        call_begin(problem->lab, program, "generate", input->parameter, 0, count, sampling);
    pass_buffer(&call, input->parameter->name, NULL, (sampling ? PIECE : MIN(count, BATCH)) * size,
                size);
    pass_value(&call, sampling ? PIECE - 1 : UINT64_MAX);
    pass_value(&call, problem->generator_seed);
    for (uint32_t d = 0; d < problem->shape.n_sizes; d++)
        pass_value(&call, problem->shape.sizes[d]);
    return call;
}

gboolean lab_code_generate(const Problem *problem, const ProblemArgument *input, GError **error)
{
    LabCode *code = problem->lab->code;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&code->lock);
    g_auto(KernelCall) call = generator_call(problem, input, code->build.program, NULL);
    const uint64_t size = lab_parameter_size(input->parameter), count = input->size / size;
    for (uint64_t done = 0; done < count; done += BATCH) {
        const void *results = call_make(&call, done, error);
        if (!results) {
            g_prefix_error(error,
                           "lab.reference: the generator %s fails: ", input->parameter->generator);
            return FALSE;
        }
        memcpy((uint8_t *)input->contents + done * size, results, MIN(count - done, BATCH) * size);
    }
    return TRUE;
}

/* A huge input is one launch that stays open, with a block for each piece. A block is run when its
 * piece is read, and the pieces that were read lately are kept. */
typedef struct {
    SimtProgram *program; /* its own, since the launch lasts as long as the learner's run */
    KernelCall call;
    uint8_t *packed; /* the call's arguments */
    SimtSampler *sampler;
    uint32_t piece_size;

    GMutex lock;
    uint64_t *numbers; /* of the piece in each place, from 1 */
    uint8_t *pieces;
} OpenLaunch;

static void open_launch_free(gpointer data)
{
    OpenLaunch *open = data;
    simt_sampler_free(open->sampler);
    call_clear(&open->call);
    simt_program_free(open->program);
    g_mutex_clear(&open->lock);
    g_free(open->packed);
    g_free(open->numbers);
    g_free(open->pieces);
    g_free(open);
}

GBytes *lab_code_recipe(const Problem *problem, const ProblemArgument *input)
{
    static const SimtSampling on_demand = { 0 };
    OpenLaunch *open = g_new0(OpenLaunch, 1);
    open->program =
        simt_program_load(problem->lab->code->build.result->ptx, COMPILE_FILE_NAME, NULL);
    open->call = generator_call(problem, input, open->program, &on_demand);
    const SimtFunction *kernel = open->call.kernel;
    uint8_t *packed = open->packed = g_malloc0(kernel->parameter_bytes);
    for (uint32_t i = 0; i < kernel->n_parameters; i++)
        memcpy(packed + kernel->parameters[i]->offset, &open->call.arguments[i],
               kernel->parameters[i]->size);
    const uint32_t n_pieces =
        (uint32_t)((open->call.arguments[COUNT_ARGUMENT] + PIECE - 1) / PIECE);
    const SimtLaunch launch = { kernel, { n_pieces, 1, 1 }, { PIECE, 1, 1 }, .parameters = packed };
    open->sampler = simt_sampler_new(runtime_device(open->call.runtime), &launch, NULL);
    open->piece_size = PIECE * lab_parameter_size(input->parameter);
    g_mutex_init(&open->lock);
    open->numbers = g_new0(uint64_t, N_KEPT_PIECES);
    open->pieces = g_malloc_n(N_KEPT_PIECES, open->piece_size);
    return g_bytes_new_with_free_func(open, sizeof *open, open_launch_free, open);
}

static const uint8_t *find_piece(OpenLaunch *open, uint64_t piece)
{
    const uint64_t place = piece % N_KEPT_PIECES;
    uint8_t *bytes = open->pieces + place * open->piece_size;
    if (open->numbers[place] == piece + 1)
        return bytes;
    open->numbers[place] = piece + 1;
    const Array *results =
        run_array_at(runtime_device(open->call.runtime), open->call.arguments[RESULT_ARGUMENT]);
    uint8_t states[sizeof(ElementValue) * 4 * PIECE];
    if (simt_sampler_run(open->sampler, piece, PIECE * ELEMENT_BUDGET) == SIMT_BLOCK_FINISHED)
        sparse_read(results->sparse, 0, open->piece_size, bytes, states);
    else
        memset(bytes, 0, open->piece_size);
    return bytes;
}

void lab_code_fill(const void *recipe, uint64_t offset, uint32_t size, void *bytes)
{
    OpenLaunch *open = (OpenLaunch *)recipe; /* what it remembers is no part of its value */
    g_mutex_lock(&open->lock);
    for (uint32_t done = 0; done < size;) {
        const uint32_t within = (uint32_t)((offset + done) % open->piece_size);
        const uint32_t count = MIN(size - done, open->piece_size - within);
        memcpy((uint8_t *)bytes + done,
               find_piece(open, (offset + done) / open->piece_size) + within, count);
        done += count;
    }
    g_mutex_unlock(&open->lock);
}

/* ---- Checkers ---- */

typedef struct {
    const Problem *problem;
    const ProblemArgument *output;
    const void *const *got;
    const void *expected;
} CheckerInput;

/* `printed` may be NULL. */
static bool *call_checker(const CheckerInput *input, uint64_t first, uint64_t count, char **printed,
                          GError **error)
{
    const Problem *problem = input->problem;
    const LabParameter *judged = input->output->parameter;
    LabCode *code = problem->lab->code;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&code->lock);
    g_auto(KernelCall) call =
        call_begin(problem->lab, code->build.program, "check", judged, first, count, NULL);
    pass_buffer(&call, "the checker's result", NULL, MIN(count, BATCH) * sizeof(uint32_t),
                sizeof(uint32_t));
    pass_buffer(&call, "expected", input->expected, input->output->size,
                lab_parameter_size(judged));
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const ProblemArgument *argument = &problem->arguments[i];
        const LabParameter *parameter = argument->parameter;
        if (parameter->role == ROLE_SCALAR)
            pass_value(&call, argument->bits);
        else
            pass_buffer(&call, parameter->name,
                        parameter->role == ROLE_INPUT ? argument->contents : input->got[i],
                        argument->size, lab_parameter_size(parameter));
    }
    g_autofree bool *is_right = g_new(bool, MAX(count, 1));
    for (uint64_t done = 0; done < count; done += BATCH) {
        const uint32_t *results = call_make(&call, done, error);
        if (!results)
            return NULL;
        for (uint64_t i = 0; i < MIN(count - done, BATCH); i++)
            is_right[done + i] = results[i] != 0;
    }
    const char *output = simt_run_output(runtime_device(call.runtime));
    if (printed && output && *output)
        *printed = g_strstrip(g_strdup(output));
    return g_steal_pointer(&is_right);
}

bool *lab_code_check(const Problem *problem, const ProblemArgument *output, const void *const *got,
                     const void *expected, uint64_t count, char **remark)
{
    const CheckerInput input = { problem, output, got, expected };
    g_autoptr(GError) error = NULL;
    *remark = NULL;
    bool *is_right = call_checker(&input, 0, count, NULL, &error);
    if (!is_right) {
        g_assert(error);
        *remark =
            g_strconcat("The lab's checker could not follow these values: ", error->message, NULL);
        return NULL;
    }
    const bool *wrong = memchr(is_right, false, count);
    if (wrong)
        g_free(call_checker(&input, (uint64_t)(wrong - is_right), 1, remark, NULL));
    return is_right;
}
