/* Registers and spills are known only to ptxas, the assembler for a real GPU. This file records
 * each launch, and then uses those figures to give occupancy and find launches that cannot fit. */
#include "answers/occupancy.h"
#include "grader/lab/checker.h"

enum { MAX_LAUNCHES = 256 };

static SeenLaunch *find_launch(const GArray *launches, const SeenLaunch *like)
{
    for (guint i = 0; i < launches->len; i++) {
        SeenLaunch *launch = &g_array_index(launches, SeenLaunch, i);
        if (launch->threads == like->threads && launch->dynamic_shared == like->dynamic_shared &&
            g_str_equal(launch->kernel->name, like->kernel->name))
            return launch;
    }
    return NULL;
}

void resources_note_launches(Checker *checker, const Runtime *runtime, const Shape *shape,
                             bool is_measured)
{
    uint32_t count;
    const RuntimeStep *steps = runtime_plan(runtime, &count);
    for (uint32_t i = 0; i < count; i++) {
        const SimtLaunch *step = &steps[i].launch;
        const double threads = (double)step->block.x * step->block.y * step->block.z;
        if (steps[i].kind != STEP_LAUNCH || threads < 1 ||
            threads > checker->device->sm.threads_per_block)
            continue;
        const SeenLaunch launch = { step->kernel,         (uint32_t)threads, steps[i].static_shared,
                                    step->dynamic_shared, step->line,        *shape,
                                    is_measured };
        SeenLaunch *known = find_launch(checker->launches, &launch);
        if (known)
            known->is_measured |= is_measured;
        else if (checker->launches->len < MAX_LAUNCHES)
            g_array_append_val(checker->launches, launch);
    }
}

static Occupancy occupancy_of(const Device *device, uint32_t threads, uint32_t registers,
                              uint32_t shared)
{
    return occupancy_solve(&device->sm, (BlockNeeds){ threads, registers, shared },
                           OCCUPANCY_HARDWARE);
}

static bool was_launched(const GArray *launches, const SimtFunction *kernel)
{
    for (guint i = 0; i < launches->len; i++)
        if (g_str_equal(g_array_index(launches, SeenLaunch, i).kernel->name, kernel->name))
            return true;
    return false;
}

char *resources_unlaunched(const Checker *checker)
{
    GString *names = g_string_new(NULL);
    uint32_t count;
    const SimtFunction *functions = simt_program_functions(checker->debug.program, &count);
    for (uint32_t i = 0; i < count; i++)
        if (functions[i].is_kernel && !was_launched(checker->launches, &functions[i]))
            g_string_append_printf(names, "%s%s (line %u)", names->len ? ", " : "",
                                   functions[i].source_name, functions[i].line);
    return g_string_free(names, names->len == 0);
}

bool resources_matter(const Checker *checker)
{
    const Device *device = checker->device;
    const Verdict verdict = checker_verdict(checker);
    if (verdict == VERDICT_BAD_LAUNCH || verdict == VERDICT_UNSUPPORTED ||
        !checker->debug.program || device->arch < 80 || goals_use_resources(checker->lab) ||
        source_tokens_hold(checker->cuda->tokens, "asm __asm __asm__"))
        return true;
    for (guint i = 0; i < checker->launches->len; i++) {
        const SeenLaunch *launch = &g_array_index(checker->launches, SeenLaunch, i);
        if (occupancy_of(device, launch->threads, device->sm.registers_per_thread, 0).blocks == 0 ||
            launch->static_shared > device->sm.shared_per_block)
            return true;
    }
    /* We have not seen how much shared memory a kernel that never ran declares. */
    g_autofree char *unlaunched = resources_unlaunched(checker);
    return unlaunched != NULL;
}

static void refuse_launch(Checker *checker, const SeenLaunch *launch, const KernelResources *used,
                          const Occupancy *fit)
{
    g_autofree char *message = g_strdup_printf(
        "%s uses %u registers per thread, so a block of %u threads needs %" G_GUINT64_FORMAT
        ", more than one SM of the %s can give it (it has %u).",
        launch->kernel->source_name, used->registers, launch->threads, fit->registers_per_block,
        checker->device->name, checker->device->sm.registers);
    g_autofree char *advice = g_strdup_printf("Use a smaller block, or declare the kernel with "
                                              "__launch_bounds__(%u) to make the compiler "
                                              "fit it.",
                                              launch->threads);
    const Finding finding = {
        .kind = VERDICT_BAD_LAUNCH, .line = launch->line, .message = message, .advice = advice
    };
    checker_add(checker, &finding, &launch->shape);
}

static char *limiter_text(guint limiters)
{
    GString *text = g_string_new(NULL);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (limiters & 1U << limit)
            g_string_append_printf(text, "%s%s%s", text->len ? " and " : "",
                                   occupancy_limit_name((Limit)limit),
                                   limit == LIMIT_SHARED ? " memory" : "");
    return g_string_free(text, FALSE);
}

static Resources describe(const Device *device, const SeenLaunch *launch,
                          const KernelResources *used)
{
    const uint32_t shared = used->static_shared + launch->dynamic_shared;
    const Occupancy fit = occupancy_of(device, launch->threads, used->registers, shared);
    return (Resources){
        .device = g_strdup(device->name),
        .kernel = g_strdup(launch->kernel->source_name),
        .registers = used->registers,
        .spill_bytes = used->spill_store_bytes,
        .shared_bytes = shared,
        .block_threads = launch->threads,
        .blocks_per_sm = fit.blocks,
        .occupancy = fit.occupancy,
        .limiter = limiter_text(fit.limiters),
    };
}

/* When ptxas fails, only an error in the code counts against the learner. Any other failure just
 * leaves the figures out. */
static void add_compile_errors(Checker *checker)
{
    g_autoptr(GPtrArray) errors = findings_new();
    build_add_errors(&checker->resources, errors);
    for (guint i = 0; i < errors->len; i++) {
        Finding *finding = errors->pdata[i];
        if (finding->kind != VERDICT_COMPILE_ERROR) {
            finding->kind = VERDICT_UNSUPPORTED;
            finding->severity = SEVERITY_WARNING;
        }
        checker_add(checker, finding, NULL);
    }
}

void resources_judge(Checker *checker)
{
    if (checker->resources.result->outcome != COMPILE_OK) {
        add_compile_errors(checker);
        return;
    }
    const SeenLaunch *shown = NULL;
    const KernelResources *most = NULL;
    for (guint i = 0; i < checker->launches->len; i++) {
        const SeenLaunch *launch = &g_array_index(checker->launches, SeenLaunch, i);
        const KernelResources *used =
            compile_result_kernel(checker->resources.result, launch->kernel->name);
        if (!used)
            continue;
        const Occupancy fit = occupancy_of(checker->device, launch->threads, used->registers, 0);
        if (fit.blocks == 0)
            refuse_launch(checker, launch, used, &fit);
        if (!shown || launch->is_measured > shown->is_measured ||
            (launch->is_measured == shown->is_measured && used->registers > most->registers)) {
            shown = launch;
            most = used;
        }
    }
    if (shown)
        checker->report->resources = describe(checker->device, shown, most);
}
