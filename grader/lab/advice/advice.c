/* Each function here that returns text first tests whether that text is true of the code, and
 * returns NULL if it is not. The caller owns the text. */
#include "grader/lab/advice/advice.h"

#include "grader/lab/advice/example.h"
#include "grader/lab/advice/facts.h"
#include "grader/lab/advice/repairs.h"
#include "grader/lab/advice/shapes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RACES_TESTED = 4 };

typedef struct {
    Checker *checker;
    const GArray *tokens;
    Experiments experiments;
    ShapeLimit limit;
    RunFacts run;             /* on the shape that the first finding is about */
    const SimtLaunch *launch; /* the last of that run; NULL if there was none */
    const Mismatch *mismatch; /* NULL unless the verdict is for a wrong output */
    uint32_t barrier_line;    /* where a barrier was last found to help */
    uint32_t races_tested;
} Adviser;

static bool pattern_is(const Adviser *adviser, const char *name)
{
    return adviser->mismatch && g_str_equal(adviser->mismatch->pattern, name);
}

static bool leaves_unwritten(const Adviser *adviser)
{
    return adviser->mismatch && adviser->mismatch->n_unwritten > 0;
}

static bool has_finding(const Adviser *adviser, Verdict kind)
{
    const GPtrArray *findings = adviser->checker->report->findings;
    for (guint i = 0; i < findings->len; i++)
        if (((const Finding *)findings->pdata[i])->kind == kind)
            return true;
    return false;
}

/* ---- Causes that can show as any kind of fault ---- */

/* The optimised form of a kernel, which keeps only what its results depend on. */
static const SimtFunction *optimised(const Adviser *adviser, const SimtFunction *kernel)
{
    const SimtProgram *program = adviser->checker->optimised.program;
    const SimtFunction *found = program ? simt_program_find(program, kernel->name) : NULL;
    return found ? found : kernel;
}

static char *unused_index_of(const Adviser *adviser, const SimtLaunch *launch)
{
    const SimtFunction *kernel = optimised(adviser, launch->kernel);
    /* A block or a thread may take its place from a counter, or from its lane. */
    const bool takes_tickets =
        facts_find(kernel, "^atom.*\\.[sub](32|64)$", 0) || facts_uses(kernel, "%laneid");
    const uint32_t sizes[] = { launch->grid.x,  launch->grid.y,  launch->grid.z,
                               launch->block.x, launch->block.y, launch->block.z };
    for (int i = 0; i < 6 && !takes_tickets; i++) {
        const bool is_block = i < 3;
        const char axis = "xyz"[i % 3];
        g_autofree char *special = g_strdup_printf("%%%s.%c", is_block ? "ctaid" : "tid", axis);
        if (sizes[i] > 1 && !facts_uses(kernel, special) && facts_find(kernel, "^(st|atom|red)", 0))
            return g_strdup_printf("%s is launched with %u %s along %c, but it never uses "
                                   "%sIdx.%c, so they all do the same work.",
                                   kernel->source_name, sizes[i], is_block ? "blocks" : "threads",
                                   axis, is_block ? "block" : "thread", axis);
    }
    return NULL;
}

static char *unused_index(Adviser *adviser)
{
    const Verdict verdict = adviser->checker->report->verdict;
    if (!adviser->launch || (verdict != VERDICT_WRONG_RESULT && verdict != VERDICT_RACE &&
                             verdict != VERDICT_UNINITIALISED_READ))
        return NULL;
    uint32_t count = 0;
    const RuntimeStep *plan = runtime_plan(adviser->run.result.runtime, &count);
    char *advice = NULL;
    for (uint32_t i = 0; i < MIN(count, 16) && !advice; i++)
        advice = plan[i].kind == STEP_LAUNCH ? unused_index_of(adviser, &plan[i].launch) : NULL;
    return advice;
}

/* A kernel that never asks for blockDim.y takes the block's height for granted. */
static char *flat_block(Adviser *adviser)
{
    const SimtFunction *kernel =
        adviser->launch ? optimised(adviser, adviser->launch->kernel) : NULL;
    if (!kernel || adviser->checker->lab->has_launcher || adviser->launch->block.y > 1 ||
        !facts_uses(kernel, "%tid.y") || facts_uses(kernel, "%ntid.y"))
        return NULL;
    return g_strdup_printf(
        "%s uses threadIdx.y, but its blocks are %u x 1 threads, so that is always 0.",
        kernel->source_name, adviser->launch->block.x);
}

static char *exchanged_axes(Adviser *adviser)
{
    if (!adviser->launch)
        return NULL;
    if (repairs_axes_are_exchanged(&adviser->experiments, "ctaid"))
        return g_strdup("The grid's x and y are the other way about from the kernel's use of them: "
                        "with blockIdx.x and blockIdx.y exchanged, the code is right.");
    if (repairs_axes_are_exchanged(&adviser->experiments, "tid"))
        return g_strdup("The block's x and y are the other way about from the kernel's use of "
                        "them: with threadIdx.x and threadIdx.y exchanged, the code is right.");
    return NULL;
}

static char *exchanged_arguments(Adviser *adviser)
{
    const char *names[2];
    if (!adviser->launch ||
        !repairs_find_exchanged(&adviser->experiments, adviser->launch->kernel, names))
        return NULL;
    return g_strdup_printf("The code is right with %s and %s exchanged in the launch on line %u: "
                           "%s takes its parameters in another order than it is given them.",
                           names[0], names[1], adviser->launch->line,
                           adviser->launch->kernel->source_name);
}

static char *aliased_shared(Adviser *adviser)
{
    g_autoptr(GPtrArray) arrays =
        adviser->launch ? facts_shared_arrays(adviser->launch->kernel) : NULL;
    const char *first = NULL;
    for (guint i = 0; arrays && i < arrays->len; i++) {
        const PtxVariable *array = arrays->pdata[i];
        if (array->is_extern && first && array->source.name)
            return g_strdup_printf("%s and %s are the same memory: every extern __shared__ array "
                                   "starts at the same address. Declare one, and point into it.",
                                   first, array->source.name);
        first = array->is_extern ? array->source.name : first;
    }
    return NULL;
}

static char *off_by_one(Adviser *adviser)
{
    const uint32_t line = repairs_find_comparison(&adviser->experiments);
    return line ? g_strdup_printf("A comparison on line %u is off by one: with its boundary moved "
                                  "by one, the code is right.",
                                  line)
                : NULL;
}

static char *early_return(Adviser *adviser)
{
    const Verdict verdict = adviser->checker->report->verdict;
    const Finding *first = adviser->checker->report->findings->pdata[0];
    const uint32_t line = adviser->run.return_line;
    const bool misses_shared = verdict == VERDICT_UNINITIALISED_READ &&
                               first->facts.memory >= ARRAY_SHARED &&
                               first->facts.memory <= ARRAY_DYNAMIC_SHARED;
    if (!line || !misses_shared || facts_array(&adviser->run, first->facts.array).store_line < line)
        return NULL;
    return g_strdup_printf("Threads that return on line %u never store their part of %s, which the "
                           "others read. Keep every thread until the last barrier, and let the "
                           "condition skip only its store to the output.",
                           line, first->facts.array);
}

/* ---- Wrong results ---- */

static char *nothing_stored(const Adviser *adviser)
{
    const char *output = adviser->mismatch->output;
    if (!adviser->launch)
        return g_strdup("solve launches no kernel on this shape.");
    const ArrayUse use = facts_array(&adviser->run, output);
    const SimtFunction *kernel = adviser->launch->kernel;
    if (use.store_line || use.read_line)
        return NULL;
    if (!facts_find(optimised(adviser, kernel),
                    "^(st\\.(?!param|shared|local)|atom|red|wmma\\.store)", 0))
        return g_strdup_printf("%s has no store to global memory, so it can leave no result in %s.",
                               kernel->source_name, output);
    return g_strdup_printf("%s runs, but none of its threads stores to %s.", kernel->source_name,
                           output);
}

static char *short_grid(Adviser *adviser)
{
    const Dim3 grid = adviser->launch->grid, block = adviser->launch->block;
    const Mismatch *mismatch = adviser->mismatch;
    if (adviser->limit.needs_multiples) {
        /* The failing shape needs as many blocks as the next divisible one. */
        const Experiment whole = { .program = adviser->checker->optimised.program,
                                   .shape = adviser->limit.rounded_up };
        const Experiment ragged = { .program = whole.program, .shape = adviser->limit.ragged };
        g_auto(ExperimentResult) needed = experiment_run(&adviser->experiments, &whole),
                                 given = experiment_run(&adviser->experiments, &ragged);
        const RuntimeStep *more =
            needed.runtime ? runtime_last_step(needed.runtime, STEP_LAUNCH) : NULL;
        const RuntimeStep *fewer =
            given.runtime ? runtime_last_step(given.runtime, STEP_LAUNCH) : NULL;
        if (more && fewer && dim3_volume(fewer->launch.grid) < dim3_volume(more->launch.grid))
            return g_strdup("The grid has no blocks for what is left over, because integer "
                            "division rounds down. Round it up: (n + block - 1) / block.");
        const uint32_t line = adviser->run.return_line;
        return line ? g_strdup_printf("Threads that return on line %u miss the barrier, and all "
                                      "that they would do after it.",
                                      line)
                    : NULL;
    }
    const uint64_t threads = dim3_volume(grid) * dim3_volume(block);
    if (threads < mismatch->count && mismatch->count - mismatch->n_unwritten == threads)
        return g_strdup_printf(
            "The launch has %" PRIu64 " threads, which store one element each, and %s has %" PRIu64
            ". Launch blocks for them all, or let each thread take several in a loop.",
            threads, mismatch->output, mismatch->count);
    if (threads >= mismatch->count && has_finding(adviser, VERDICT_RACE))
        return g_strdup_printf("The launch has enough threads, %" PRIu64
                               ", but several of them compute the same index into %s.",
                               threads, mismatch->output);
    return g_strdup_printf("The launch has %u x %u blocks of %u x %u threads.", grid.x, grid.y,
                           block.x, block.y);
}

static char *unread_input(const Adviser *adviser)
{
    const Lab *lab = adviser->checker->lab;
    uint32_t count = 0;
    const RuntimeStep *plan = runtime_plan(adviser->run.result.runtime, &count);
    for (uint32_t i = 0; i < count; i++)
        if (plan[i].kind == STEP_COPY || plan[i].kind == STEP_UPLOAD)
            return NULL; /* the kernels may read a copy */
    for (const LabParameter *input = lab->parameters; input < lab->parameters + lab->n_parameters;
         input++)
        if (input->role == ROLE_INPUT && !facts_array(&adviser->run, input->name).read_line)
            return g_strdup_printf("No kernel reads %s.", input->name);
    return NULL;
}

static char *lost_terms(const Adviser *adviser)
{
    const RunFacts *run = &adviser->run;
    const SimtFunction *kernel = adviser->launch->kernel;
    if (pattern_is(adviser, "missing_last_k_tile") && adviser->limit.needs_multiples)
        return g_strdup("A last, partial tile needs a step of the loop too, with zeros for what "
                        "lies past the edge.");
    if (!run->product_line || !pattern_is(adviser, "missing_first_terms"))
        return NULL;
    if (run->multiplies_last && run->refills_shared)
        return g_strdup_printf(
            "The products on line %u are taken only after the last tile has been loaded over the "
            "others. Move them inside the loop that loads the tiles.",
            run->product_line);
    if (adviser->mismatch->first_term == 1 && adviser->mismatch->n_terms > 1)
        return g_strdup("Only the very first product is missing, the one at index 0.");
    if (!facts_find(kernel, "^(add|fma)\\.(rn\\.)?f", run->product_line))
        return adviser->mismatch->n_terms == 1 &&
                       !facts_find(kernel, "^(add|fma|atom|red).*\\.f", 0)
                   ? g_strdup_printf(
                         "Line %u replaces the sum with each product. Add to it with +=.",
                         run->product_line)
                   : NULL;
    return g_strdup_printf(
        "Line %u adds the products up, but what it has added is lost part of the way: the sum "
        "starts again, or a later store replaces an earlier one.",
        run->product_line);
}

static char *repeated_sum(const Adviser *adviser)
{
    const double factor = round(adviser->mismatch->factor);
    if (factor < 2 || fabs(adviser->mismatch->factor - factor) > 1e-3)
        return NULL;
    const bool is_threads = factor == (double)dim3_volume(adviser->launch->block);
    if (!is_threads && factor != (double)dim3_volume(adviser->launch->grid) &&
        factor != adviser->launch->grid.z)
        return NULL;
    return g_strdup_printf(
        "That is the number of %s, as if each of them added what only one should.",
        is_threads ? "threads in a block" : "blocks");
}

static char *narrow_arithmetic(const Adviser *adviser)
{
    static const char *const kinds[][2] = {
        { "^cvt\\.r[znmp]i\\.[su]\\d+\\.f", "converts a floating-point value to an integer" },
        { "^cvt.*\\.tf32\\.f32|mma.*tf32",
          "computes with TF32, which keeps 11 of a float's 24 bits" },
        { "^cvt.*\\.f16(x2)?\\.f32", "converts a float to half, which keeps 11 of its 24 bits" },
        { "^cvt.*\\.bf16(x2)?\\.f32", "converts a float to bf16, which keeps 8 of its 24 bits" },
    };
    const bool is_close = pattern_is(adviser, "precision");
    const gsize count = is_close ? G_N_ELEMENTS(kinds)
                                 : pattern_is(adviser, "zero") || pattern_is(adviser, "unknown");
    for (gsize i = 0; i < count; i++) {
        const PtxInstruction *found =
            facts_find(optimised(adviser, adviser->launch->kernel), kinds[i][0], 0);
        if (found && found->line)
            return g_strdup_printf("Line %u %s.", found->line, kinds[i][1]);
    }
    return NULL;
}

static char *wrong_result(Adviser *adviser)
{
    /* The facts are those of a run that gave a wrong output too. */
    if (!adviser->mismatch || adviser->run.result.verdict != VERDICT_WRONG_RESULT)
        return NULL;
    char *advice = pattern_is(adviser, "never_written") ? nothing_stored(adviser) : NULL;
    if (advice || !adviser->launch)
        return advice;
    if (leaves_unwritten(adviser))
        return short_grid(adviser);
    advice = unread_input(adviser);
    advice = advice ? advice : lost_terms(adviser);
    advice = advice ? advice : repeated_sum(adviser);
    return advice ? advice : narrow_arithmetic(adviser);
}

/* ---- Faults, one finding at a time ---- */

/* Whether the host code up to `line` has no sizeof, so that a size there may count elements. */
static bool lacks_sizeof(const Adviser *adviser, uint32_t line)
{
    const uint32_t solve = simt_program_find(adviser->checker->debug.program, "solve")->line;
    return !facts_line_with(adviser->tokens, "sizeof", line >= solve ? solve : 1, line);
}

static char *empty_grid(Adviser *adviser, const Finding *finding)
{
    const Checker *checker = adviser->checker;
    const Experiment larger = { .program = checker->debug.program,
                                .shape = checker->lab->goal_shape,
                                .max_instructions = 100000 };
    g_auto(ExperimentResult) result = experiment_run(&adviser->experiments, &larger);
    const bool has_blocks =
        adviser->limit.needs_multiples || (result.runtime && result.verdict != VERDICT_BAD_LAUNCH);
    return g_strconcat(
        has_blocks ? "The grid is empty only for small sizes, as integer division rounds down. Use "
                     "(n + block - 1) / block, or skip a launch that has no work. "
                   : "",
        finding->advice, NULL);
}

static char *overrun(const Adviser *adviser, const Finding *finding)
{
    const FindingFacts *facts = &finding->facts;
    const bool would_fit_as_elements =
        facts->element_size > 1 && facts->offset >= 0 &&
        facts->offset < (int64_t)facts->array_size * facts->element_size;
    if (facts->memory == ARRAY_DYNAMIC_SHARED && facts->array_size == 0)
        return g_strdup("The launch gives it no bytes. Its size is the third launch parameter: "
                        "<<<grid, block, bytes>>>.");
    if (facts->memory == ARRAY_DYNAMIC_SHARED && adviser->launch && would_fit_as_elements &&
        lacks_sizeof(adviser, adviser->launch->line))
        return g_strdup_printf(
            "The third launch parameter counts bytes, and each element takes %u.",
            facts->element_size);
    if (facts->memory == ARRAY_ALLOCATED && would_fit_as_elements &&
        (facts->array_size % facts->element_size || lacks_sizeof(adviser, G_MAXUINT32)))
        return g_strdup_printf("cudaMalloc counts bytes, and each element takes %u.",
                               facts->element_size);
    const int64_t index = facts->offset / MAX(facts->element_size, 1);
    if (index <= UINT32_MAX && index > UINT32_MAX - 65536)
        return g_strdup_printf("That index is %" PRId64
                               " as an unsigned number, which cannot go below zero.",
                               index - UINT32_MAX - 1);
    const uint64_t threads = adviser->launch ? dim3_volume(adviser->launch->block) : 0;
    if (facts->memory == ARRAY_SHARED &&
        facts->array_size / MAX(facts->element_size, 1) < threads && facts->offset > 0 &&
        index < (int64_t)threads)
        return g_strdup_printf(
            "The block has %" PRIu64 " threads, which is more than the %u elements of %s.", threads,
            facts->array_size / MAX(facts->element_size, 1), facts->array);
    if (facts->memory == ARRAY_SHARED && adviser->run.last_block > 0 && index >= (int64_t)threads &&
        index % (int64_t)MAX(threads, 1) == 0)
        return g_strdup_printf("Block 0 stays inside %s and this block does not, but each block "
                               "has a %s of its own, whose indices start at 0.",
                               facts->array, facts->array);
    if (facts->memory > ARRAY_OUTPUT || !adviser->limit.needs_multiples)
        return NULL;
    const uint32_t start = adviser->launch ? adviser->launch->kernel->line : 1;
    if (!facts_line_with(adviser->tokens, "if ? min", start <= finding->line ? start : 1,
                         finding->line))
        return g_strdup_printf(
            "When a block or a tile does not divide the size, it reaches past the edge of %s, and "
            "no condition keeps "
            "those threads from line %u. Test each index against its own size first.",
            facts->array, finding->line);
    return g_strdup_printf(
        "When a block or a tile does not divide the size, it reaches past the edge of %s, and the "
        "conditions before this access let such an index through.",
        facts->array);
}

static char *unwritten_shared(Adviser *adviser, const Finding *finding)
{
    const char *name = finding->facts.array;
    const ArrayUse use = facts_array(&adviser->run, name);
    if (!use.read_line)
        return NULL;
    if (!use.store_line || use.store_line == finding->line) {
        if (repairs_zeros_help(&adviser->experiments))
            return g_strdup_printf("Shared memory starts with whatever was there. Set %s to 0 "
                                   "before line %u, with a __syncthreads() after that.",
                                   name, finding->line);
        return use.store_line ? NULL : g_strdup_printf("Nothing stores to %s.", name);
    }
    if (!use.is_skipped)
        return g_strdup_printf(
            "Each of the block's %" PRIu64 " threads stores to %s, but together they do not cover "
            "the part of it that line %u reads.",
            adviser->launch ? dim3_volume(adviser->launch->block) : 0, name, finding->line);
    if (repairs_zeros_help(&adviser->experiments))
        return g_strdup_printf(
            "Shared memory starts with whatever was there, and some threads skip the store on line "
            "%u. Let them store 0 where the tile overhangs the data.",
            use.store_line);
    return g_strdup_printf(
        "Zeros in the unwritten elements would not make the result right. Compare the index that "
        "line %u stores to %s with the index that line %u reads.",
        use.store_line, name, finding->line);
}

static char *unwritten_global(const Adviser *adviser, const Finding *finding)
{
    const FindingFacts *facts = &finding->facts;
    uint32_t count = 0;
    const RuntimeStep *plan =
        adviser->run.result.runtime ? runtime_plan(adviser->run.result.runtime, &count) : NULL;
    uint64_t cleared = 0;
    for (const RuntimeStep *step = plan; plan && step < plan + count; step++) {
        const bool is_here = step->to - facts->address < facts->array_size;
        if (is_here && (step->kind == STEP_COPY || step->kind == STEP_UPLOAD))
            return NULL;
        cleared += is_here && step->kind == STEP_SET ? step->size : 0;
    }
    if (cleared && cleared < facts->array_size)
        return g_strdup_printf("cudaMemset counts bytes, and covers only %" PRIu64
                               " of the %u that %s has.",
                               cleared, facts->array_size, facts->array);
    const ArrayUse use = facts_array(&adviser->run, facts->array);
    if (!plan || facts_line_with(adviser->tokens, "cudaMemset cudaMemsetAsync", 1, G_MAXUINT32))
        return NULL;
    if (use.store_line && use.store_line < finding->line)
        return g_strdup_printf("Line %u stores to %s, but not to this element.", use.store_line,
                               facts->array);
    if (adviser->launch &&
        facts_find(optimised(adviser, adviser->launch->kernel), "^(atom|red)", finding->line))
        return g_strdup_printf("An atomic works on what is already there, and %s does not start as "
                               "zeros. Clear it with cudaMemset before the launch.",
                               facts->array);
    if (facts->memory == ARRAY_OUTPUT)
        return g_strdup("The output arrives unwritten, not as zeros. Sum in a variable and store "
                        "it with =, or clear the output first.");
    return g_strdup(
        "Newly allocated memory is not cleared. Write it, or cudaMemset it, before reading it.");
}

/* Whether a local array looks like a tile that the block's threads mean to fill together: it has a
 * place for each of them, and any array that the kernel does share is its twin. */
static bool is_tile_of_block(const FindingFacts *facts, const SimtLaunch *launch)
{
    g_autoptr(GPtrArray) shared = facts_shared_arrays(launch->kernel);
    const bool has_twin =
        shared->len == 1 && ((const PtxVariable *)shared->pdata[0])->size == facts->array_size;
    return (shared->len == 0 || has_twin) && dim3_volume(launch->block) >= 32 &&
           facts->array_size / MAX(facts->element_size, 1) >= dim3_volume(launch->block);
}

static char *unwritten_local(const Adviser *adviser, const Finding *finding)
{
    const GArray *tokens = adviser->tokens;
    const char *name = finding->facts.array;
    g_autofree char *filling = g_strconcat("fill_fragment ( ", name, NULL);
    if (facts_line_with(tokens, "mma_sync", finding->line, finding->line) &&
        !source_tokens_find(tokens, filling))
        return g_strdup(
            "Fragments do not start at zero. Call fill_fragment on the accumulator first.");
    if (source_tokens_hold(tokens, "__syncthreads") && adviser->launch &&
        is_tile_of_block(&finding->facts, adviser->launch))
        return g_strdup_printf("%s is not __shared__, so each thread has its own, and never sees "
                               "what the others store.",
                               name);
    return g_strdup_printf("A local array does not start as zeros. Give %s its values before line "
                           "%u, for example with = {}.",
                           name, finding->line);
}

/* Two threads store to one element of the output, from one line. */
static bool overlaps_in_output(const Finding *finding)
{
    return finding->facts.both_store && finding->facts.memory == ARRAY_OUTPUT &&
           finding->line == finding->other_line;
}

/* What the race check says, unless the shape explains the race. */
static char *race_as_found(const Adviser *adviser, const Finding *finding)
{
    if (!overlaps_in_output(finding) || !adviser->limit.sentence)
        return g_strdup(finding->advice);
    return adviser->limit.needs_multiples
               ? g_strdup_printf("When a block does not divide the size, threads past the end of a "
                                 "row store into the next row of %s.",
                                 finding->facts.array)
               : NULL;
}

/* Threads that each keep a value of their own in one variable. */
static char *shared_variable(Adviser *adviser)
{
    const GPtrArray *findings = adviser->checker->report->findings;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const FindingFacts *facts = &finding->facts;
        if (facts->symptom == SYMPTOM_RACE_IN_BLOCK && facts->array_size == facts->element_size &&
            finding->line == finding->other_line &&
            (facts->memory == ARRAY_SHARED || facts->memory == ARRAY_OTHER) &&
            adviser->checker->report->verdict == VERDICT_RACE)
            return g_strdup_printf("There is one %s for the whole %s, and line %u has many threads "
                                   "change it. Give each thread a plain variable of its own, or "
                                   "use atomicAdd if they are meant to add into one place.",
                                   facts->array, facts->memory == ARRAY_SHARED ? "block" : "grid",
                                   finding->line);
    }
    return NULL;
}

/* The function that holds both lines of a finding, or NULL. Only there does their order tell which
 * runs first. */
static const OutlineEntry *function_of_both(const Adviser *adviser, const Finding *finding)
{
    const Outline *outline = &adviser->checker->debug.result->unit->outline;
    const OutlineEntry *function = outline_declaration_on(outline, finding->line);
    return function == outline_declaration_on(outline, finding->other_line) ? function : NULL;
}

/* For a kernel that takes too long to try barriers in: which barrier its source lacks. */
static char *missing_barrier(const Adviser *adviser, const Finding *finding)
{
    const uint32_t first = MIN(finding->line, finding->other_line),
                   last = MAX(finding->line, finding->other_line);
    const SimtFunction *kernel = adviser->launch ? adviser->launch->kernel : NULL;
    if (kernel && !facts_find(kernel, "^(bar|barrier|mbarrier)\\.(?!warp)", 0))
        return g_strdup_printf(
            "%s has no __syncthreads(), so nothing makes its threads wait for each other.",
            kernel->source_name);
    const Outline *outline = &adviser->checker->debug.result->unit->outline;
    const OutlineEntry *function = function_of_both(adviser, finding);
    if (!function)
        return NULL;
    const uint32_t start = outline_token(outline, function->first)->line;
    const uint32_t end = outline_token(outline, function->end - 1)->line;
    const char *const barriers = "__syncthreads sync";
    const uint32_t between = facts_line_with(adviser->tokens, barriers, first, last);
    if (!between)
        return g_strdup(finding->advice);
    if (facts_line_with(adviser->tokens, barriers, start, first) ||
        facts_line_with(adviser->tokens, barriers, last, end))
        return NULL;
    if (!facts_line_with(adviser->tokens, "for while do", start, between))
        return g_strdup_printf(
            "The barrier on line %u orders only the threads that reach it. "
            "Keep it outside any if that only some of the block's threads enter.",
            between);
    return g_strdup_printf("No __syncthreads() follows line %u, so a thread can start the loop's "
                           "next iteration, and reach line %u, while another is still there.",
                           last, first);
}

/* For a race that a barrier before `line` removes, where that is above both accesses. Threads
 * then come round to them again, in a loop or in another call. NULL if neither is known. */
static char *barrier_between_rounds(const Adviser *adviser, const Finding *finding, uint32_t line)
{
    const OutlineEntry *function = function_of_both(adviser, finding);
    const uint32_t first = MIN(finding->line, finding->other_line);
    if (!function || line > first)
        return NULL;
    const Outline *outline = &adviser->checker->debug.result->unit->outline;
    const uint32_t start = outline_token(outline, function->first)->line;
    if (facts_line_with(adviser->tokens, "for while do", start, first))
        return g_strdup_printf(
            "A thread that is an iteration ahead in the loop reaches data that another is still "
            "using. A __syncthreads() at the end of the loop's body, or before line %u, removes "
            "this race.",
            line);
    if (function->is_kernel || line < start)
        return NULL;
    return g_strdup_printf(
        "A thread that has gone on to the next call of this function reaches data that another is "
        "still using. A __syncthreads() before line %u removes this race.",
        line);
}

static char *race_in_block(Adviser *adviser, const Finding *finding)
{
    if (overlaps_in_output(finding))
        return race_as_found(adviser, finding);
    const uint32_t untold = adviser->experiments.n_untold;
    const bool is_tested = adviser->races_tested++ < MOST_RACES_TESTED;
    const uint32_t line = is_tested
                              ? repairs_find_barrier(&adviser->experiments, finding,
                                                     &adviser->run.result, adviser->barrier_line)
                              : 0;
    adviser->barrier_line = line ? line : adviser->barrier_line;
    if (!line && finding->line == finding->other_line)
        return g_strdup(finding->advice);
    if (!line)
        return is_tested && adviser->experiments.n_untold > untold
                   ? missing_barrier(adviser, finding)
                   : NULL;
    char *between_rounds = barrier_between_rounds(adviser, finding, line);
    if (between_rounds)
        return between_rounds;
    /* The barrier was tried on a small shape, where one block may have had the array to itself. */
    const ArrayKind memory = finding->facts.memory;
    const bool is_global = memory == ARRAY_OUTPUT || memory == ARRAY_ALLOCATED;
    return g_strdup_printf("A __syncthreads() before line %u, where every thread of the block "
                           "reaches it, removes this race.%s",
                           line,
                           is_global ? " But it does not reach across blocks. If other blocks read "
                                       "these elements too, write the results to a second array."
                                     : "");
}

static char *race_with_copy(Adviser *adviser, const Finding *finding)
{
    const SimtFunction *kernel = adviser->launch ? adviser->launch->kernel : NULL;
    if (kernel && !facts_find(kernel, "^cp\\.async\\.wait|^mbarrier\\.(test|try)_wait", 0))
        return g_strdup("Nothing waits for the copy. Wait for it, and then __syncthreads(), before "
                        "the data is used.");
    if (kernel && repairs_full_wait_helps(&adviser->experiments))
        return g_strdup(
            facts_find(kernel, "^cp\\.async\\.commit", 0)
                ? "The wait leaves this copy's group in flight: when it waits for every group, the "
                  "code is right."
                : "The copies are never committed to a group, so the wait does not cover them.");
    const uint32_t line =
        repairs_find_barrier(&adviser->experiments, finding, &adviser->run.result, 0);
    return line ? g_strdup_printf("A wait covers only the copies of the thread that waits. A "
                                  "__syncthreads() before line %u removes this race.",
                                  line)
                : NULL;
}

static char *advice_on(Adviser *adviser, const Finding *finding)
{
    const ArrayKind memory = finding->facts.memory;
    /* The facts are from the shape with the verdict's fault, and say nothing of a lesser one. */
    if (finding->kind != adviser->checker->report->verdict && finding->kind != VERDICT_RACE &&
        finding->facts.symptom && finding->facts.symptom != SYMPTOM_HOST_SLIP)
        return NULL;
    switch (finding->facts.symptom) {
    case SYMPTOM_EMPTY_GRID:
        return empty_grid(adviser, finding);
    case SYMPTOM_OVERRUN:
        return finding->advice ? g_strdup(finding->advice) : overrun(adviser, finding);
    case SYMPTOM_UNWRITTEN:
        if (memory == ARRAY_LOCAL)
            return unwritten_local(adviser, finding);
        return memory == ARRAY_SHARED || memory == ARRAY_DYNAMIC_SHARED
                   ? unwritten_shared(adviser, finding)
                   : unwritten_global(adviser, finding);
    case SYMPTOM_RACE_IN_BLOCK:
        return race_in_block(adviser, finding);
    case SYMPTOM_RACE_OF_BLOCKS:
        return race_as_found(adviser, finding);
    case SYMPTOM_RACE_WITH_COPY:
        return race_with_copy(adviser, finding);
    default:
        return g_strdup(finding->advice);
    }
}

/* ---- Choosing ---- */

/* What the wrong elements suggest about the kernel is no help if the launcher explains them. */
static char *wrong_kernel(Adviser *adviser)
{
    const GPtrArray *findings = adviser->checker->report->findings;
    for (guint i = 0; i < findings->len; i++)
        if (((const Finding *)findings->pdata[i])->facts.symptom == SYMPTOM_HOST_SLIP)
            return NULL;
    return wrong_result(adviser);
}

/* The one cause of all the verdict's findings, if there is one. The surest come first. */
static char *find_cause(Adviser *adviser)
{
    static const struct {
        char *(*find)(Adviser *adviser);
        bool changes_code;
    } causes[] = {
        { unused_index, false },       { early_return, false },    { exchanged_axes, true },
        { exchanged_arguments, true }, { off_by_one, true },       { aliased_shared, false },
        { flat_block, false },         { shared_variable, false }, { wrong_kernel, false },
    };
    /* A race between two lines nearly always lacks a barrier, and the time goes on finding where.
     */
    const Finding *first = adviser->checker->report->findings->pdata[0];
    const bool lacks_barrier = first->facts.symptom == SYMPTOM_RACE_WITH_COPY ||
                               (first->facts.symptom == SYMPTOM_RACE_IN_BLOCK &&
                                first->line != first->other_line && !first->facts.both_store);
    char *cause = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(causes) && !cause; i++)
        cause = lacks_barrier && causes[i].changes_code ? NULL : causes[i].find(adviser);
    return cause;
}

static bool has_cause_in_code(const Checker *checker)
{
    const Verdict verdict = checker->report->verdict;
    return verdict != VERDICT_PASS && verdict != VERDICT_COMPILE_ERROR &&
           verdict != VERDICT_GOAL_MISSED && verdict != VERDICT_UNSUPPORTED &&
           checker->failing_shapes[verdict].n_sizes && !checker->was_cut_short &&
           !checker->fails_at_real_size;
}

void advice_give(Checker *checker)
{
    if (!has_cause_in_code(checker))
        return;
    const Report *report = checker->report;
    Adviser adviser = { .checker = checker,
                        .tokens = checker->cuda->tokens,
                        .experiments = experiments_begin(checker) };
    adviser.mismatch = report->pattern ? checker->mismatch : NULL;
    adviser.limit = shapes_find_limit(&adviser.experiments);
    adviser.experiments = experiments_begin(checker);
    adviser.run =
        facts_watch(&adviser.experiments,
                    adviser.mismatch ? &checker->mismatch_shape : &adviser.experiments.failing);
    const RuntimeStep *last = adviser.run.result.runtime
                                  ? runtime_last_step(adviser.run.result.runtime, STEP_LAUNCH)
                                  : NULL;
    adviser.launch = last ? &last->launch : NULL;

    g_autofree char *limit = adviser.limit.sentence;
    g_autofree char *cause = adviser.limit.is_reordered ? NULL : find_cause(&adviser);
    adviser.experiments = experiments_begin(checker);
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR)
            continue;
        const bool is_explained =
            adviser.limit.is_reordered || (cause && finding->kind == report->verdict);
        g_autofree char *own =
            is_explained ? g_strdup(i ? NULL : cause) : advice_on(&adviser, finding);
        g_free(finding->advice);
        finding->advice =
            i == 0 && limit ? g_strjoin(" ", limit, own, NULL) : g_steal_pointer(&own);
    }
    checker->barrier_line = adviser.barrier_line;
    run_facts_clear(&adviser.run);
    example_give(checker);
}
