#include "grader/lab/profile/profile.h"

#include "base/error.h"
#include "grader/lab/problem/code.h"
#include "grader/lab/problem/reference.h"
#include "grader/lab/real_size.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/trace/trace_arguments.h"
#include "simt/sample.h"

#include <math.h>

enum { LAUNCHER_BUDGET = 3000000 };                        /* instructions */
enum { OLDEST_COMMON_ARCH = 75, NEWEST_COMMON_ARCH = 90 }; /* that every NVRTC we support knows */

/* A matrix product with fewer than this share of the usual operations has left some out. Strassen's
 * method saves an eighth at each level. */
#define LEAST_PRODUCT_WORK 0.6

typedef struct {
    const LaunchTarget *target;
    Profile *profile;
    bool is_for_mark;
    SharedWorker *compiler; /* or NULL */
    Build optimised, resources;
    Build signatures; /* with -G, for the names and types of a kernel's parameters */
    Timing *timing;
    GError *obstacle;    /* why a launch could not be timed */
    uint64_t n_launches; /* made so far */
    uint64_t n_needed;   /* how many of the first may have results that later work depends on */
} Profiler;

static void profiler_clear(Profiler *profiler)
{
    timing_free(profiler->timing);
    build_clear(&profiler->optimised);
    build_clear(&profiler->resources);
    build_clear(&profiler->signatures);
    g_clear_error(&profiler->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profiler, profiler_clear)

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    prediction_free(profile->prediction);
    g_ptr_array_unref(profile->findings);
    g_free(profile->shape);
    g_free(profile->why_not);
    g_free(profile);
}

/* ---- Handing the program's work to timing/ ---- */

static void time_launch(SimtRun *run, const SimtLaunch *launch, void *data)
{
    Profiler *profiler = data;
    const KernelResources *used =
        compile_result_kernel(profiler->resources.result, launch->kernel->name);
    const TimingResources resources =
        used ? (TimingResources){ used->registers, used->stack_bytes, used->spill_store_bytes,
                                  used->spill_load_bytes }
             : (TimingResources){ 0 };
    if (!timing_add_launch(profiler->timing, run, launch, &resources, &profiler->obstacle))
        simt_run_abandon(run);
    else if (profiler->n_launches++ < profiler->n_needed)
        timing_run_launch(profiler->timing, run, launch);
}

static void time_transfer(const SimtTransfer *transfer, void *data)
{
    timing_add_transfer(((Profiler *)data)->timing, transfer);
}

static SimtOptions sampled_options(Profiler *profiler, const SimtSampling *sampling)
{
    SimtOptions options = device_run_options(&profiler->profile->device);
    options.max_instructions = LAUNCHER_BUDGET;
    options.max_memory =
        (uint64_t)(profiler->profile->device.memory_bytes - profiler->profile->bytes);
    options.registers_of = build_registers;
    options.registers_data = &profiler->resources;
    options.sampling = sampling;
    options.cancel = profiler->target->cancel;
    return options;
}

static void refuse(Profile *profile, const Finding *fault)
{
    g_clear_pointer(&profile->prediction, prediction_free);
    findings_add(profile->findings, fault->kind, SEVERITY_ERROR, fault->line, fault->advice, "%s",
                 fault->message);
    profile->why_not = fault->line ? g_strdup_printf("Line %u: %s", fault->line, fault->message)
                                   : g_strdup(fault->message);
}

static void conclude(Profiler *profiler, const Runtime *runtime)
{
    Profile *profile = profiler->profile;
    const SimtRun *run = runtime_device(runtime);
    const Finding *fault = findings_winner(simt_run_findings(run));
    if (profiler->obstacle)
        profile->why_not = g_strdup(profiler->obstacle->message);
    else if (fault && (!simt_run_finished(run) || fault->kind == VERDICT_BAD_LAUNCH))
        refuse(profile, fault);
    else if (!simt_run_finished(run))
        profile->why_not = g_strdup("At this size the launcher makes too many copies to follow.");
    else if (profiler->n_launches == 0 && !runtime_last_step(runtime, STEP_COPY))
        profile->why_not = g_strdup("The file launches no kernel at this size.");
    else
        profile->prediction = timing_predict(profiler->timing, runtime_overlapped_seconds(runtime));
    if (profile->prediction && !profiler->is_for_mark)
        profile->prediction->change = timing_find_change(profiler->timing);
}

/* ---- One kernel, launched as the target says ---- */

/* Timing leaves out the accesses that decide nothing, and so sees few faults. The first and the
 * last block show the commonest: arguments that do not fit the grid. */
static void time_and_glance(SimtRun *run, const SimtLaunch *launch, void *data)
{
    enum { GLANCE = 2000 }; /* instructions for each warp */
    time_launch(run, launch, data);
    if (!simt_run_finished(run))
        return;
    g_autoptr(SimtSampler) sampler = simt_sampler_new(run, launch, NULL);
    simt_sampler_run(sampler, 0, GLANCE);
    simt_sampler_run(sampler, simt_sampler_machine(sampler)->launch->n_blocks - 1, GLANCE);
    const Finding *fault = findings_winner(simt_run_findings(run));
    if (fault && (fault->kind == VERDICT_OUT_OF_BOUNDS || fault->kind == VERDICT_MISALIGNED))
        findings_add(((Profiler *)data)->profile->findings, fault->kind, SEVERITY_WARNING,
                     fault->line, NULL, "%s", fault->message);
    simt_sampler_undo(sampler);
}

static gboolean profile_kernel(Profiler *profiler, GError **error)
{
    const LaunchTarget *target = profiler->target;
    const SimtFunction *declared = target_find_kernel(target, &profiler->signatures, error);
    const SimtFunction *kernel =
        declared ? target_find_kernel(target, &profiler->optimised, error) : NULL;
    if (!kernel)
        return FALSE;
    const SimtSampling sampling = { .guesses = true, .launch = time_and_glance, .data = profiler };
    const SimtOptions options = sampled_options(profiler, &sampling);
    g_autoptr(Runtime) runtime = runtime_new(profiler->optimised.program, &options);
    g_autoptr(GPtrArray) arguments = trace_arguments_make(
        runtime_device(runtime), declared, target->arguments, options.max_memory, error);
    if (!arguments)
        return FALSE;
    runtime_run_kernel(runtime, kernel, target->grid, target->block, target->dynamic_shared,
                       (const void *const *)arguments->pdata);
    conclude(profiler, runtime);
    return TRUE;
}

/* ---- A lab's solve ---- */

typedef struct {
    uint64_t n_launches;
    bool host_looks; /* at what the device has computed */
} Rehearsal;

static void rehearse_launch(SimtRun *run, G_GNUC_UNUSED const SimtLaunch *launch, void *data)
{
    Rehearsal *rehearsal = data;
    for (guint i = 0; rehearsal->n_launches == 0 && i < run->arrays->len; i++) {
        const Array *array = run->arrays->pdata[i];
        rehearsal->host_looks |= array && array->space == SPACE_MANAGED;
    }
    rehearsal->n_launches++;
}

static void rehearse_transfer(const SimtTransfer *transfer, void *data)
{
    ((Rehearsal *)data)->host_looks |= timing_transfer_kind(transfer) == TIMING_COPY_TO_HOST;
}

/* Nothing depends on the results of the last launch, unless the host looks at them. A run of the
 * launcher alone tells which launch is the last. */
static uint64_t count_needed(Profiler *profiler, const Problem *problem, const SimtFunction *solve)
{
    Rehearsal rehearsal = { 0 };
    const SimtSampling sampling = { true, rehearse_launch, rehearse_transfer, &rehearsal, NULL };
    const SimtOptions options = sampled_options(profiler, &sampling);
    uint64_t values[LAB_MAX_PARAMETERS];
    runtime_free(problem_run(problem, profiler->optimised.program, solve, &options, values));
    return rehearsal.host_looks ? UINT64_MAX : MAX(rehearsal.n_launches, 1) - 1;
}

/* A kernel that is only less precise than its lab asks still takes the time predicted. So the
 * tolerance is widened to a sixteenth of a typical result, which is what terms left out exceed. */
static Lab with_loose_tolerance(const Problem *problem)
{
    Lab lab = *problem->lab;
    const double terms = lab.reference ? (double)lab.reference->terms(problem) : 1;
    if (lab.tolerance > 0) /* a lab that only moves values asks for them exactly */
        lab.tolerance *= MAX(0x1p-4 / sqrt(terms) / (problem_error_bound(problem) * 0x1p-24), 1);
    return lab;
}

static gboolean check_work(Profiler *profiler, const Problem *problem, const SimtFunction *solve,
                           const Prediction *prediction, GError **error)
{
    Profile *profile = profiler->profile;
    const Lab lab = with_loose_tolerance(problem);
    const Solver solver = { profiler->optimised.program, solve };
    const RealSizeRequest request = { .lab = &lab,
                                      .shape = problem->shape,
                                      .optimised = solver,
                                      .debug = solver,
                                      .options = sampled_options(profiler, NULL),
                                      .suspect = &prediction->shortest_block };
    g_auto(RealSizeResult) result = { 0 };
    if (!real_size_check(&request, &result, error))
        return FALSE;
    const Finding *fault = findings_winner(result.findings);
    const double share = prediction->flops / profile->flops;
    g_autofree char *too_little = g_strdup_printf(
        "At this size the file does only %.0f%% of the arithmetic that the product needs.",
        100 * share);
    if (fault && fault->kind == VERDICT_WRONG_RESULT)
        refuse(profile, fault);
    else if (lab.reference && lab.reference->is_product &&
             !element_is_integer(lab.parameters[0].type) && share < LEAST_PRODUCT_WORK)
        refuse(profile, &(Finding){ .kind = VERDICT_WRONG_RESULT, .message = too_little });
    else if (fault)
        findings_add(profile->findings, fault->kind, SEVERITY_WARNING, fault->line, NULL, "%s",
                     fault->message);
    return TRUE;
}

static gboolean profile_solve(Profiler *profiler, const Problem *problem, GError **error)
{
    Profile *profile = profiler->profile;
    g_autoptr(GPtrArray) findings = findings_new();
    const SimtFunction *solve =
        target_find_solve(profiler->target, &profiler->optimised, findings, error);
    if (!solve) {
        refuse(profile, findings_winner(findings));
        return findings_winner(findings)->line != 0;
    }
    profiler->n_needed = count_needed(profiler, problem, solve);
    const SimtSampling sampling = { true, time_launch, time_transfer, profiler, profiler->timing };
    const SimtOptions options = sampled_options(profiler, &sampling);
    uint64_t values[LAB_MAX_PARAMETERS];
    g_autoptr(Runtime) runtime =
        problem_run(problem, profiler->optimised.program, solve, &options, values);
    conclude(profiler, runtime);
    return !profile->prediction || check_work(profiler, problem, solve, profile->prediction, error);
}

static gboolean lay_out(const LaunchTarget *target, Profile *profile, Problem *problem,
                        GError **error)
{
    const Lab *lab = target->lab;
    const Shape *shape = target->shape ? target->shape : &g_array_index(lab->gpu_shapes, Shape, 0);
    if (!problem_lay_out(lab, shape, 0, UINT64_MAX, problem, error) ||
        !lab_code_wait(lab->code, error))
        return FALSE;
    profile->shape = shape_text(shape);
    profile->flops = lab_evaluate(lab, lab->flops, shape);
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        profile->bytes += (double)problem->arguments[i].size;
    if (profile->bytes > profile->device.memory_bytes)
        return input_error(error, "the arrays of %s take %.3g GiB, and the %s has %.3g",
                           profile->shape, profile->bytes / 0x1p30, profile->device.name,
                           profile->device.memory_bytes / 0x1p30);
    return TRUE;
}

/* ---- Compiling ---- */

/* The code that is followed is the code that labs check, whatever the device. Only ptxas is told
 * which chip it is for. */
static gboolean compile_all(Profiler *profiler, GError **error)
{
    const LaunchTarget *target = profiler->target;
    const CompileOptions optimised = { .kind = COMPILE_OPTIMISED };
    CompileOptions resources = { .kind = COMPILE_RESOURCES,
                                 .arch = profiler->profile->device.arch,
                                 .require_sandbox = profiler->is_for_mark,
                                 .shared = profiler->compiler };
    const CompileOptions signatures = { .kind = COMPILE_DEBUG, .omits_kernel_bodies = TRUE };
    if (!target_start_build(target, resources, &profiler->resources, error) ||
        (!profiler->is_for_mark &&
         !target_start_build(target, optimised, &profiler->optimised, error)) ||
        (!target->lab && !target_start_build(target, signatures, &profiler->signatures, error)))
        return FALSE;
    if (!build_finish(&profiler->resources, error))
        return FALSE;
    /* A compiler that is too old or too new for the chip gives the registers of one nearby. */
    const guint nearest = CLAMP(resources.arch, OLDEST_COMMON_ARCH, NEWEST_COMMON_ARCH);
    if (profiler->resources.result->outcome == COMPILE_UNSUPPORTED && nearest != resources.arch) {
        resources.arch = nearest;
        build_clear(&profiler->resources);
        if (!target_start_build(target, resources, &profiler->resources, error))
            return FALSE;
    }
    Profile *profile = profiler->profile;
    Build *const builds[] = { &profiler->optimised, &profiler->resources, &profiler->signatures };
    for (gsize i = 0; i < G_N_ELEMENTS(builds) && builds[i]->job && !profile->why_not; i++) {
        if (!build_finish(builds[i], error))
            return FALSE;
        build_add_errors(builds[i], profile->findings);
        if (profile->findings->len > 0)
            profile->why_not =
                g_strdup_printf("The file cannot be built for the %s.", profile->device.name);
    }
    return TRUE;
}

Profile *profile_refused(const Device *device, const char *why_not)
{
    Profile *profile = g_new0(Profile, 1);
    profile->device = *device;
    profile->findings = findings_new();
    profile->why_not = g_strdup(why_not);
    return profile;
}

/* `built` is the optimised build for a mark, or NULL. */
static Profile *make_profile(const LaunchTarget *target, const Device *device, Build *built,
                             SharedWorker *compiler, GError **error)
{
    g_autoptr(Profile) profile = profile_refused(device, NULL);
    g_auto(Profiler) profiler = { target, profile, .timing = timing_new(&profile->device, error) };
    if (built) {
        profiler.is_for_mark = true;
        profiler.compiler = compiler;
        profiler.optimised = *built;
        *built = (Build){ 0 };
    }
    Problem problem = { 0 };
    if (!profiler.timing || (target->lab && !lay_out(target, profile, &problem, error)) ||
        !compile_all(&profiler, error))
        return NULL;
    if (!profile->why_not && !(target->lab ? profile_solve(&profiler, &problem, error)
                                           : profile_kernel(&profiler, error)))
        return NULL;
    return was_cancelled(target->cancel, error) ? NULL : g_steal_pointer(&profile);
}

Profile *profile_run(const LaunchTarget *target, const Device *device, GError **error)
{
    return make_profile(target, device, NULL, NULL, error);
}

Profile *profile_for_mark(const Lab *lab, const char *source, Build *optimised,
                          SharedWorker *compiler, GError **error)
{
    const Device *device = device_find(PROFILE_DEVICE, error);
    const LaunchTarget target = { .source = source, .lab = lab };
    return device ? make_profile(&target, device, optimised, compiler, error) : NULL;
}
