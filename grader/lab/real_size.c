#include "grader/lab/real_size.h"

#include "expr/number.h"
#include "grader/lab/problem/compare.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/problem/reference.h"
#include "grader/lab/spec/shape.h"
#include "simt/observers/observers.h"
#include "simt/sample.h"

/* Work is counted in warp instructions, with more for an access to global memory. */
enum {
    LAUNCHER_WORK = 300000,
    LONGEST_BLOCK = 6000000, /* that is run to its end */
    AFTER_A_STORE = 300000,  /* a block that goes on for longer has many more results to compute */
    WITH_UNKNOWNS = 600000,  /* they are slow to work with, and the results cannot be compared */
    FURTHER_BLOCKS = 200000, /* for all of a launch's blocks, beyond those that must finish */
    GLANCE = 4000,           /* for a block that is only started */
    WHOLE_GRID_WORK = 120000000,
    DEBUG_FACTOR = 32,

    MAX_SAMPLED_LAUNCHES = 6, /* later ones only meet the card's limits */
    MAX_UNFINISHED = 4,
    N_EDGE_BLOCKS = 4, /* the last, the first and two corners */
    N_SPREAD_BLOCKS = 12,
    MAX_BLOCK_STORES = 1 << 14, /* that are remembered */
    COMPARED_TERMS = 1 << 16,   /* summed by the reference, for all the values compared */
    MAX_COMPARED = 1024,
};

/* No card has more, so a launcher that needs more runs nowhere. */
#define MAX_CARD_BYTES (UINT64_C(192) << 30)

#define ONLY_AT_THIS_SIZE \
    "The smaller shapes are right, but on a GPU the lab is run with arrays this large."

typedef enum {
    SURVEY_SAMPLE,  /* runs a few blocks of each launch */
    SURVEY_CONFIRM, /* runs one block of one launch */
    SURVEY_WHOLE,   /* runs every block, to see which elements they touch */
} SurveyKind;

typedef struct {
    uint32_t launch;
    uint64_t block, work;
} BlockPlace;

/* One element of the output, as a block left it. */
typedef struct {
    uint64_t index;
    ElementValue value;
    uint32_t line;
} Store;

/* How much of one of the lab's buffers the program uses: reads of an input, or writes of an output.
 */
typedef struct {
    double typical, most; /* bytes, if all blocks used what the mean or the busiest one did */
    uint64_t reach;       /* the highest offset seen */
    uint64_t in_block, in_spread, in_busiest; /* bytes, in the launch being run */
    uint8_t *touched;                         /* of SURVEY_WHOLE: a bit for each element */
    uint32_t line;                            /* of the latest launch to use it */
} Usage;

/* One run of the launcher. */
typedef struct {
    SurveyKind kind;
    const RealSizeRequest *request;
    Problem problem;
    SimtSampling sampling;
    Runtime *runtime;
    uint64_t addresses[LAB_MAX_PARAMETERS];
    Usage usage[LAB_MAX_PARAMETERS];
    uint64_t random_state;
    uint32_t n_finishing; /* how many blocks of a launch are run to their end, however long */
    uint32_t n_launches, n_sampled;
    uint64_t work;
    double whole_work; /* what running every block would take */
    BlockPlace place;  /* the block being run, or the one to confirm */
    uint64_t allowed;  /* the work that it may take */
    bool is_hopeless;  /* a launch was left out, or a block that should have finished did not */
    bool has_unfinished;
    bool has_faulted; /* in the block at `place` */
    bool is_lost;     /* what the run found may come of an unknown value */

    bool met_unknown;       /* the block has read an unknown value */
    bool hands_over;        /* the launch has atomics or the like, so a store may not be the last */
    bool has_fence_or_poll; /* its kernel has, whether or not a sampled block came to it */
    bool reads_writable;    /* it reads memory other than the inputs */
    GBytes *latest;         /* what the latest launch was, if no copy or set has followed it */
    GArray *new_stores;     /* of Store, by the block being run */
    GArray *stores;         /* by the finished blocks of the latest launch */
} Survey;

static void survey_clear(Survey *survey)
{
    runtime_free(survey->runtime);
    g_bytes_unref(survey->latest);
    g_clear_pointer(&survey->stores, g_array_unref);
    g_clear_pointer(&survey->new_stores, g_array_unref);
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        g_free(survey->usage[i].touched);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* ---- Watching a block ---- */

typedef struct {
    Observer observer;
    Survey *survey;
} Surveyor;

/* Whether kernels or copies must use all of a buffer. A lab's own reference kernel may have no need
 * of some inputs, and what the host can reach it may read and write itself. */
static bool is_needed(const Problem *problem, uint32_t i)
{
    const LabParameter *parameter = &problem->lab->parameters[i];
    if (parameter->memory != RUNTIME_DEVICE || parameter->length)
        return false;
    return parameter->role == ROLE_OUTPUT ||
           (parameter->role == ROLE_INPUT && problem->lab->reference);
}

/* The parameter that an array is, if a right program must use all of it in this way; or -1. */
static int needed_buffer(const Survey *survey, const Array *array, bool writes)
{
    const Lab *lab = survey->problem.lab;
    for (int i = 0; i < (int)lab->n_parameters; i++)
        if (survey->addresses[i] == array->base &&
            lab->parameters[i].role == (writes ? ROLE_OUTPUT : ROLE_INPUT))
            return is_needed(&survey->problem, (uint32_t)i) ? i : -1;
    return -1;
}

static uint32_t element_bytes(const Survey *survey, int buffer)
{
    return element_size(survey->problem.lab->parameters[buffer].type);
}

static void mark_touched(Survey *survey, int buffer, uint64_t offset, uint64_t size)
{
    uint8_t *touched = survey->usage[buffer].touched;
    const int shift = __builtin_ctz(element_bytes(survey, buffer));
    for (uint64_t i = offset >> shift; i <= (offset + size - 1) >> shift; i++)
        touched[i / 8] |= (uint8_t)(1U << i % 8);
}

/* Lanes that share a word count once. */
static uint32_t distinct_bytes(const Pattern *pattern)
{
    uint32_t words = 0;
    for (uint32_t i = 0; pattern->has_overlap && i < pattern->n_chunks; i++)
        words += (uint32_t)__builtin_popcountll(pattern->chunks[i].bits);
    return pattern->has_overlap ? MIN(4 * words, pattern->bytes) : pattern->bytes;
}

static void note_stores(Survey *survey, int buffer, const WarpAccess *part)
{
    const uint32_t size = element_bytes(survey, buffer);
    if (part->pattern->size < size) /* the rest of the element may be another block's */
        survey->met_unknown = true;
    EACH_ACTIVE_LANE (l, survey->new_stores->len < MAX_BLOCK_STORES ? part->pattern->mask : 0) {
        for (uint32_t at = 0; at < part->pattern->size; at += size) {
            const Store store = { .index = (access_lane_offset(part, l) + at) / size,
                                  .line = part->instr->line };
            g_array_append_val(survey->new_stores, store);
        }
    }
}

static void note_access(Survey *survey, const WarpAccess *part)
{
    const Pattern *pattern = part->pattern;
    const bool writes = part->access->kind != ACCESS_READ;
    survey->place.work += 4 + (pattern->span > 2 * pattern->bytes ? lane_count(pattern->mask) : 0);
    survey->hands_over |= part->access->kind == ACCESS_UPDATE ||
                          (part->access->strength != STRENGTH_PLAIN && !part->array->is_read_only);
    survey->reads_writable |= part->access->kind != ACCESS_WRITE && !part->array->is_read_only;
    if (writes && survey->kind == SURVEY_SAMPLE)
        survey->allowed = MIN(survey->allowed, survey->place.work + AFTER_A_STORE);
    const int buffer = needed_buffer(survey, part->array, writes);
    if (buffer < 0)
        return;
    Usage *usage = &survey->usage[buffer];
    usage->in_block += distinct_bytes(pattern);
    usage->reach = MAX(usage->reach, part->offset + pattern->span);
    if (usage->touched && pattern->is_contiguous)
        mark_touched(survey, buffer, part->offset, pattern->span);
    else if (usage->touched)
        EACH_ACTIVE_LANE (l, pattern->witnesses)
            mark_touched(survey, buffer, access_lane_offset(part, l), pattern->size);
    else if (writes && survey->problem.lab->reference)
        note_stores(survey, buffer, part);
}

static void on_accesses(Observer *observer, G_GNUC_UNUSED const Warp *warp, const WarpAccess *parts,
                        uint32_t count)
{
    for (const WarpAccess *part = parts; part < parts + count; part++)
        if (part->array->sparse)
            note_access(((Surveyor *)observer)->survey, part);
}

static void on_segment(Observer *observer, G_GNUC_UNUSED const Warp *warp, const Instr *end,
                       G_GNUC_UNUSED uint32_t taken)
{
    Survey *survey = ((Surveyor *)observer)->survey;
    survey->place.work += end->cost;
    if (survey->place.work > survey->allowed)
        simt_sampler_cut(observer->machine);
}

static void on_unwritten_read(Observer *observer, G_GNUC_UNUSED const UnwrittenRead *read,
                              G_GNUC_UNUSED uint8_t *state)
{
    Survey *survey = ((Surveyor *)observer)->survey;
    survey->met_unknown = true;
    if (survey->kind == SURVEY_SAMPLE)
        survey->allowed = MIN(survey->allowed, WITH_UNKNOWNS);
    survey->place.work++;
}

/* ---- Choosing and running blocks ---- */

static const ProblemArgument *only_output(const Problem *problem)
{
    return problem_buffer(problem, problem->lab->reference->n_inputs);
}

static void keep_stores(Survey *survey, const SimtRun *run)
{
    const ProblemArgument *output = only_output(&survey->problem);
    const uint32_t size = element_size(output->parameter->type);
    const Array *array = run_array_at(run, survey->addresses[output - survey->problem.arguments]);
    for (guint i = 0; i < survey->new_stores->len; i++) {
        Store store = g_array_index(survey->new_stores, Store, i);
        uint8_t states[sizeof store.value];
        if (sparse_read(array->sparse, store.index * size, size, (uint8_t *)&store.value, states))
            g_array_append_val(survey->stores, store);
    }
}

/* True if it finished. */
static bool run_block(Survey *survey, SimtSampler *sampler, uint64_t block, uint64_t allowed)
{
    const Machine *machine = simt_sampler_machine(sampler);
    survey->place = (BlockPlace){ survey->n_launches, block, machine->launch->n_warps * 8 };
    survey->allowed = allowed;
    survey->met_unknown = false;
    g_array_set_size(survey->new_stores, 0);
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        survey->usage[i].in_block = 0;
    const uint64_t warp_limit = allowed == GLANCE ? GLANCE / machine->launch->n_warps : allowed;
    const SimtBlockEnd end = simt_sampler_run(sampler, block, warp_limit);
    survey->work += survey->place.work;
    survey->has_faulted =
        !machine->is_doomed && findings_verdict(simt_run_findings(machine->run)) != VERDICT_PASS;
    survey->is_lost |= end == SIMT_BLOCK_FAULTED && machine->is_doomed;
    if (survey->has_faulted)
        simt_run_abandon(machine->run);
    if (end == SIMT_BLOCK_FINISHED && !survey->met_unknown && survey->new_stores->len > 0)
        keep_stores(survey, machine->run);
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        if (survey->usage[i].in_block)
            survey->usage[i].line = machine->launch->step.line;
    return end == SIMT_BLOCK_FINISHED;
}

/* The last block, or the suspect one, comes first. Then come the other edges, and one block from
 * each of several equal stretches of the grid. */
static uint32_t choose_blocks(Survey *survey, const Launch *launch, uint64_t *blocks, bool *is_edge)
{
    const Dim3 grid = launch->step.grid;
    const uint64_t n = launch->n_blocks;
    const uint64_t *suspect = survey->request->suspect;
    const uint64_t edges[N_EDGE_BLOCKS] = { suspect && *suspect < n ? *suspect : n - 1, 0,
                                            grid.x - 1, suspect ? n - 1 : n - grid.x };
    const uint64_t turn = random_next(&survey->random_state) % N_SPREAD_BLOCKS;
    uint32_t count = 0;
    for (uint32_t k = 0; k < N_EDGE_BLOCKS + N_SPREAD_BLOCKS; k++) {
        const uint64_t stretch = (turn + 5 * k) % N_SPREAD_BLOCKS;
        const uint64_t within = random_next(&survey->random_state) % MAX(n / N_SPREAD_BLOCKS, 1);
        blocks[count] = k < N_EDGE_BLOCKS ? edges[k] : n / N_SPREAD_BLOCKS * stretch + within;
        if (k >= N_EDGE_BLOCKS && n < N_SPREAD_BLOCKS)
            blocks[count] = stretch % n;
        is_edge[count] = k < N_EDGE_BLOCKS;
        bool is_new = true;
        for (uint32_t earlier = 0; earlier < count; earlier++)
            is_new &= blocks[earlier] != blocks[count];
        count += is_new;
    }
    return count;
}

/* Adds what the whole grid would use, to judge by the busiest block and `n_spread` others. */
static void estimate_usage(Survey *survey, uint64_t n_blocks, uint32_t n_spread)
{
    for (Usage *usage = survey->usage; usage < survey->usage + LAB_MAX_PARAMETERS; usage++) {
        const double most = (double)usage->in_busiest * (double)n_blocks;
        usage->most += most;
        usage->typical += n_spread >= N_SPREAD_BLOCKS / 2
                              ? (double)usage->in_spread * (double)n_blocks / n_spread
                              : most;
        usage->in_busiest = usage->in_spread = 0;
    }
}

/* Blocks are run to their end while that is affordable, and then a few more are only started. */
static void run_sample(Survey *survey, SimtSampler *sampler)
{
    const Launch *launch = simt_sampler_machine(sampler)->launch;
    const uint64_t start = survey->work, budget = (uint64_t)survey->n_finishing * LONGEST_BLOCK;
    uint64_t blocks[N_EDGE_BLOCKS + N_SPREAD_BLOCKS], longest = 0, total = 0;
    bool is_edge[G_N_ELEMENTS(blocks)];
    const uint32_t count = choose_blocks(survey, launch, blocks, is_edge);
    uint32_t n_run = 0, n_spread = 0, n_unfinished = 0;
    for (; n_run < count && n_unfinished < MAX_UNFINISHED && simt_run_finished(launch->run);
         n_run++) {
        const bool should_finish =
            survey->work < budget &&
            (n_run < survey->n_finishing || survey->work - start + longest <= FURTHER_BLOCKS);
        const bool has_finished =
            run_block(survey, sampler, blocks[n_run], should_finish ? LONGEST_BLOCK : GLANCE);
        const bool is_typical = has_finished && !is_edge[n_run];
        longest = MAX(longest, survey->place.work);
        total += has_finished ? survey->place.work : longest;
        survey->is_hopeless |= !has_finished && (should_finish || n_run == 0);
        survey->has_unfinished |= !has_finished;
        n_unfinished += !has_finished;
        n_spread += is_typical;
        for (Usage *usage = survey->usage; usage < survey->usage + LAB_MAX_PARAMETERS; usage++) {
            usage->in_busiest = MAX(usage->in_busiest, usage->in_block);
            usage->in_spread += is_typical ? usage->in_block : 0;
        }
    }
    estimate_usage(survey, launch->n_blocks, n_spread);
    survey->whole_work += (double)total / MAX(n_run, 1) * (double)launch->n_blocks;
}

static void run_whole(Survey *survey, SimtSampler *sampler)
{
    const Launch *launch = simt_sampler_machine(sampler)->launch;
    for (uint64_t block = 0; block < launch->n_blocks && simt_run_finished(launch->run); block++) {
        if (!run_block(survey, sampler, block, WHOLE_GRID_WORK) ||
            survey->work > 2 * WHOLE_GRID_WORK)
            simt_run_abandon(launch->run);
        else if (!survey->has_faulted)
            simt_sampler_undo(sampler);
    }
}

static bool has_fence_or_poll(const Machine *machine)
{
    for (guint i = 0; i < machine->code->instrs->len; i++)
        if (machine->instrs[i].op == OP_FENCE || machine->instrs[i].op == OP_POLL)
            return true;
    return false;
}

static void run_blocks(Survey *survey, SimtRun *run, const SimtLaunch *launch)
{
    static const ObserverOps ops = { .accesses = on_accesses,
                                     .segment = on_segment,
                                     .unwritten_read = on_unwritten_read };
    g_autoptr(SimtSampler) sampler = simt_sampler_new(run, launch, NULL);
    Surveyor *surveyor = machine_attach(simt_sampler_machine(sampler), &ops, sizeof *surveyor);
    surveyor->survey = survey;
    endless_attach(simt_sampler_machine(sampler));
    survey->has_fence_or_poll = has_fence_or_poll(simt_sampler_machine(sampler));
    if (survey->kind == SURVEY_SAMPLE) {
        run_sample(survey, sampler);
    } else if (survey->kind == SURVEY_WHOLE) {
        run_whole(survey, sampler);
    } else if (survey->place.block < simt_sampler_machine(sampler)->launch->n_blocks) {
        run_block(survey, sampler, survey->place.block,
                  DEBUG_FACTOR * (survey->place.work + GLANCE));
        simt_run_abandon(run);
    }
}

/* A timing loop makes one launch again and again. If that reads only inputs, it stores the same. */
static bool is_repeat(Survey *survey, const SimtLaunch *launch)
{
    const struct {
        const SimtFunction *kernel;
        Dim3 grid, block;
        uint64_t dynamic_shared;
    } shape = { launch->kernel, launch->grid, launch->block, launch->dynamic_shared };
    GByteArray *bytes =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)&shape, sizeof shape);
    g_byte_array_append(bytes, launch->parameters, launch->kernel->parameter_bytes);
    g_autoptr(GBytes) before = survey->latest;
    survey->latest = g_byte_array_free_to_bytes(bytes);
    return before && g_bytes_equal(before, survey->latest) && !survey->reads_writable &&
           survey->kind != SURVEY_CONFIRM;
}

static void on_launch(SimtRun *run, const SimtLaunch *launch, void *data)
{
    Survey *survey = data;
    survey->n_launches++;
    if (is_repeat(survey, launch))
        return;
    g_array_set_size(survey->stores, 0);
    survey->hands_over = survey->reads_writable = false;
    if (simt_run_launcher_is_lost(run))
        simt_run_abandon(run);
    else if (survey->kind == SURVEY_CONFIRM
                 ? survey->n_launches == survey->place.launch
                 : survey->kind == SURVEY_WHOLE || survey->n_sampled++ < MAX_SAMPLED_LAUNCHES)
        run_blocks(survey, run, launch);
    else
        survey->is_hopeless = true;
    simt_run_forget(run);
}

static void note_transfer(Survey *survey, const Array *array, uint64_t offset, uint64_t size,
                          bool writes)
{
    const int buffer = array ? needed_buffer(survey, array, writes) : -1;
    if (buffer < 0 || size == 0)
        return;
    Usage *usage = &survey->usage[buffer];
    usage->typical += (double)size;
    usage->most += (double)size;
    usage->reach = MAX(usage->reach, offset + size);
    if (usage->touched)
        mark_touched(survey, buffer, offset, size);
    if (writes)
        g_array_set_size(survey->stores, 0);
}

static void on_transfer(const SimtTransfer *transfer, void *data)
{
    Survey *survey = data;
    g_clear_pointer(&survey->latest, g_bytes_unref);
    note_transfer(survey, transfer->from, transfer->from_offset, transfer->size, false);
    note_transfer(survey, transfer->to, transfer->to_offset, transfer->size, true);
}

/* `survey` has its kind, request and problem. */
static void survey_run(Survey *survey, const Solver *solver)
{
    const Problem *problem = &survey->problem;
    survey->sampling =
        (SimtSampling){ .launch = on_launch, .transfer = on_transfer, .data = survey };
    survey->random_state = survey->request->seed;
    survey->stores = g_array_new(FALSE, FALSE, sizeof(Store));
    survey->new_stores = g_array_new(FALSE, FALSE, sizeof(Store));
    for (uint32_t i = 0; survey->kind == SURVEY_WHOLE && i < problem->lab->n_parameters; i++)
        survey->usage[i].touched =
            g_malloc0(problem->arguments[i].rows * problem->arguments[i].columns / 8 + 1);
    SimtOptions options = survey->request->options;
    options.sampling = &survey->sampling;
    options.max_instructions = LAUNCHER_WORK * (survey->kind == SURVEY_CONFIRM ? DEBUG_FACTOR : 1);
    options.max_memory = MAX_CARD_BYTES;
    survey->runtime =
        problem_run(problem, solver->program, solver->solve, &options, survey->addresses);
    survey->is_lost |= simt_run_launcher_is_lost(runtime_device(survey->runtime));
}

/* ---- What a survey proves ---- */

/* Whether the launcher came to its end, on known values alone and with no error. */
static bool is_complete(const Survey *survey)
{
    const SimtRun *run = runtime_device(survey->runtime);
    return simt_run_finished(run) && !survey->is_lost &&
           findings_verdict(simt_run_findings(run)) == VERDICT_PASS;
}

/* The first error that owes nothing to the sampling, or NULL. */
static const Finding *find_fault(const Survey *survey)
{
    const SimtRun *run = runtime_device(survey->runtime);
    const GPtrArray *findings = simt_run_findings(run);
    for (guint i = 0; !survey->is_lost && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const Verdict kind = finding->kind;
        if (finding->severity == SEVERITY_ERROR && kind != VERDICT_UNINITIALISED_READ &&
            kind != VERDICT_UNSUPPORTED && kind != VERDICT_RACE &&
            (kind != VERDICT_LIMIT_EXCEEDED || run->is_endless ||
             (run->is_out_of_memory && !survey->has_faulted)))
            return finding;
    }
    return NULL;
}

/* The usual advice on an overrun is about slips that the smaller shapes would have shown. */
static void add_fault(GPtrArray *findings, const Finding *fault, Severity severity)
{
    const char *advice = fault->advice;
    if (fault->facts.symptom == SYMPTOM_OVERRUN)
        advice = fault->facts.offset < 0
                     ? "The index is negative only at this size. An int that passes 2147483647 "
                       "wraps round, and a size_t does not."
                     : ONLY_AT_THIS_SIZE;
    findings_add(findings, fault->kind, severity, fault->line, advice, "%s", fault->message)
        ->other_line = fault->other_line;
}

/* The optimiser can invent a fault in a kernel, so that block is run again under -G. */
static void judge_faults(const Survey *survey, GPtrArray *findings)
{
    const Finding *fault = find_fault(survey);
    g_auto(Survey) again = { .kind = SURVEY_CONFIRM,
                             .request = survey->request,
                             .problem = survey->problem,
                             .place = survey->place };
    if (fault && survey->has_faulted) {
        survey_run(&again, &survey->request->debug);
        fault = again.has_faulted ? find_fault(&again) : NULL;
    }
    if (!fault)
        return;
    /* Blocks that pass results to each other through a file-scope array are written for a grid of
     * limited size. Such a file is told where its limit lies, and keeps its mark. */
    const bool is_declared_limit = survey->has_fence_or_poll && fault->facts.offset > 0 &&
                                   fault->facts.symptom == SYMPTOM_OVERRUN &&
                                   fault->facts.memory == ARRAY_OTHER;
    add_fault(findings, fault, is_declared_limit ? SEVERITY_WARNING : SEVERITY_ERROR);
}

static void judge_values(const Survey *survey, GPtrArray *findings)
{
    const Problem *problem = &survey->problem;
    const GArray *stores = survey->stores;
    if (!is_complete(survey) || survey->hands_over || stores->len == 0)
        return;
    const uint64_t affordable = COMPARED_TERMS / problem->lab->reference->terms(problem);
    const uint64_t count = MIN(MIN(affordable, MAX_COMPARED), stores->len);
    uint64_t state = survey->random_state;
    for (uint64_t i = 0; i < count && findings->len == 0; i++) {
        const uint64_t first = i * stores->len / count, next = (i + 1) * stores->len / count;
        const Store *store =
            &g_array_index(stores, Store, first + random_next(&state) % (next - first));
        g_autofree char *message =
            compare_element(problem, only_output(problem), store->index, &store->value);
        if (message)
            findings_add(findings, VERDICT_WRONG_RESULT, SEVERITY_ERROR, store->line,
                         ONLY_AT_THIS_SIZE, "%s", message);
    }
}

/* ---- Whether the grid covers the arrays ---- */

static bool seems_to_fall_short(const Survey *survey)
{
    for (uint32_t i = 0; i < survey->problem.lab->n_parameters; i++) {
        const Usage *usage = &survey->usage[i];
        const double size = (double)survey->problem.arguments[i].size;
        if (is_needed(&survey->problem, i) &&
            (usage->most < size || usage->typical < 0.6 * size || (double)usage->reach < size / 2))
            return true;
    }
    return false;
}

static void report_gap(const Survey *survey, uint32_t buffer, GPtrArray *findings)
{
    const ProblemArgument *argument = &survey->problem.arguments[buffer];
    const uint8_t *touched = survey->usage[buffer].touched;
    const uint64_t count = argument->rows * argument->columns;
    uint64_t missed = count, first = 0;
    for (uint64_t i = 0; i <= count / 8; i++)
        missed -= (uint64_t)__builtin_popcount(touched[i]);
    if (missed == 0)
        return;
    while (touched[first / 8] >> first % 8 & 1)
        first++;
    const RuntimeStep *last = runtime_last_step(survey->runtime, STEP_LAUNCH);
    const uint32_t line = survey->usage[buffer].line;
    g_autofree char *element = problem_describe_element(argument, first);
    g_autofree char *missed_text = number_format((double)missed, 3);
    g_autofree char *count_text = number_format((double)count, 3);
    findings_add(findings, VERDICT_WRONG_RESULT, SEVERITY_ERROR,
                 line   ? line
                 : last ? last->launch.line
                        : survey->request->optimised.solve->line,
                 ONLY_AT_THIS_SIZE, "%s of the %s elements of %s %s never %s. The first is %s.",
                 missed_text, count_text, argument->parameter->name, missed == 1 ? "is" : "are",
                 argument->parameter->role == ROLE_OUTPUT ? "written" : "read", element);
}

/* A sample is only a hint, so what it suggests is settled by running every block. False if that
 * would take too long. */
static bool judge_cover(const Survey *sample, GPtrArray *findings)
{
    if (!is_complete(sample) || !seems_to_fall_short(sample))
        return true;
    if (sample->is_hopeless || sample->has_unfinished || sample->whole_work > WHOLE_GRID_WORK)
        return false;
    const Problem *problem = &sample->problem;
    g_auto(Survey)
        whole = { .kind = SURVEY_WHOLE, .request = sample->request, .problem = *problem };
    survey_run(&whole, &sample->request->optimised);
    for (uint32_t i = problem->lab->n_parameters; is_complete(&whole) && i-- > 0;)
        if (is_needed(problem, i) && findings->len == 0)
            report_gap(&whole, i, findings);
    return true;
}

/* The same outputs from the shortest sums, so that the blocks finish soon: each dimension that does
 * not size a matrix output takes its value in the lab's smallest shape. */
static Problem shorten_sums(const Problem *problem, uint64_t seed)
{
    const Lab *lab = problem->lab;
    const Shape *smallest = &g_array_index(lab->small_shapes, Shape, 0);
    Problem shorter = *problem;
    for (uint32_t d = 0; lab->reference && d < problem->shape.n_sizes; d++) {
        Shape shape = shorter.shape;
        shape.sizes[d] = MIN(shape.sizes[d], smallest->sizes[d]);
        Problem trial;
        if (problem_lay_out(lab, &shape, seed, UINT64_MAX, &trial, NULL) &&
            only_output(&trial)->size == only_output(problem)->size &&
            only_output(&trial)->rows > 1)
            shorter = trial;
    }
    return shorter;
}

/* The last block and the first usually show that the grid is large enough. If not, try them all. */
static void judge_cover_closely(const Survey *first, RealSizeResult *result)
{
    const RealSizeRequest *request = first->request;
    const Problem problem = shorten_sums(&first->problem, request->seed);
    const uint32_t counts[] = { 2, N_EDGE_BLOCKS + N_SPREAD_BLOCKS };
    if (first->is_hopeless && shape_compare(&problem.shape, &request->shape) == 0)
        return;
    for (uint32_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_auto(Survey)
            survey = { .request = request, .problem = problem, .n_finishing = counts[i] };
        survey_run(&survey, &request->optimised);
        if (judge_cover(&survey, result->findings) || survey.is_hopeless)
            break;
    }
    result->shape = result->findings->len ? problem.shape : request->shape;
}

gboolean real_size_check(const RealSizeRequest *request, RealSizeResult *result, GError **error)
{
    g_auto(Survey) survey = { .request = request, .n_finishing = 1 };
    if (!problem_lay_out(request->lab, &request->shape, request->seed, UINT64_MAX, &survey.problem,
                         error))
        return FALSE;
    *result = (RealSizeResult){ .findings = findings_new(), .shape = request->shape };
    survey_run(&survey, &request->optimised);
    judge_faults(&survey, result->findings);
    judge_values(&survey, result->findings);
    if (result->findings->len == 0 && !judge_cover(&survey, result->findings))
        judge_cover_closely(&survey, result);
    result->runtime = g_steal_pointer(&survey.runtime);
    return TRUE;
}

void real_size_result_clear(RealSizeResult *result)
{
    g_clear_pointer(&result->runtime, runtime_free);
    g_clear_pointer(&result->findings, g_ptr_array_unref);
}
