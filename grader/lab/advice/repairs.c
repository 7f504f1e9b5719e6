#include "grader/lab/advice/repairs.h"

#include "grader/lab/advice/facts.h"
#include "grader/lab/spec/shape.h"

#include <string.h>

enum { MOST_BARRIERS_TRIED = 8, LINES_BACK = 16 };

/* The PTX of the -G build, line by line. The caller frees it. */
static char **ptx_lines(const Experiments *experiments)
{
    return g_strsplit(experiments->checker->debug.result->ptx, "\n", -1);
}

static void put_before(char **lines, const PtxInstruction *instruction, const char *text)
{
    g_autofree char *old = lines[instruction->ptx_line - 1];
    lines[instruction->ptx_line - 1] = g_strconcat(text, old, NULL);
}

/* NULL if the budget is spent. The caller frees the result. */
static SimtProgram *load_text(Experiments *experiments, const char *ptx)
{
    experiments->budget -= (int64_t)strlen(ptx); /* a byte takes about as long as an instruction */
    return experiments->budget > 0 ? simt_program_load(ptx, COMPILE_FILE_NAME, NULL) : NULL;
}

static SimtProgram *load_lines(Experiments *experiments, char **lines)
{
    g_autofree char *ptx = g_strjoinv("\n", lines);
    return load_text(experiments, ptx);
}

/* A change can make a loop endless, so changed code gets only a little longer than the unchanged
 * took on the same shape. 0 if that does not fail there, and so cannot be repaired. */
static uint64_t allowance(Experiments *experiments, const Build *build)
{
    const Experiment unchanged = { .program = build->program, .shape = experiments->failing };
    g_auto(ExperimentResult) result = experiment_run(experiments, &unchanged);
    return experiment_failed(result.verdict) ? 4 * result.instructions + 200000 : 0;
}

/* Whether the code is right after every match of a regular expression is replaced. This needs no
 * source lines, so it uses the quicker, optimised build if that has the fault too. */
static bool replacing_helps(Experiments *experiments, const char *pattern,
                            GRegexEvalCallback replace)
{
    const Build *build = &experiments->checker->optimised;
    uint64_t most = allowance(experiments, build);
    if (!most) {
        build = &experiments->checker->debug;
        most = allowance(experiments, build);
    }
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *changed =
        most ? g_regex_replace_eval(regex, build->result->ptx, -1, 0, 0, replace, NULL, NULL)
             : NULL;
    g_autoptr(SimtProgram) program = changed && !g_str_equal(changed, build->result->ptx)
                                         ? load_text(experiments, changed)
                                         : NULL;
    return experiment_is_always_right(experiments,
                                      (Experiment){ .program = program, .max_instructions = most });
}

static gboolean other_axis(const GMatchInfo *match, GString *result, G_GNUC_UNUSED gpointer data)
{
    g_autofree char *name = g_match_info_fetch(match, 0);
    name[strlen(name) - 1] ^= 'x' ^ 'y';
    g_string_append(result, name);
    return FALSE;
}

bool repairs_axes_are_exchanged(Experiments *experiments, const char *special)
{
    g_autofree char *pattern = g_strdup_printf("%%n?%s\\.[xy]", special);
    return replacing_helps(experiments, pattern, other_axis);
}

static gboolean full_wait(G_GNUC_UNUSED const GMatchInfo *match, GString *result,
                          G_GNUC_UNUSED gpointer data)
{
    g_string_append(result, "cp.async.wait_all");
    return FALSE;
}

bool repairs_full_wait_helps(Experiments *experiments)
{
    return replacing_helps(experiments, "cp\\.async\\.wait_group\\s+\\w+", full_wait);
}

/* ---- Arguments of a launch ---- */

/* Has the kernel load each of two parameters where it loaded the other. */
static bool exchanging_helps(Experiments *experiments, const SimtFunction *kernel,
                             const PtxVariable *a, const PtxVariable *b, uint64_t most)
{
    g_auto(GStrv) lines = ptx_lines(experiments);
    for (const PtxInstruction *load = kernel->instructions;
         load < kernel->instructions + kernel->n_instructions; load++) {
        const PtxVariable *from = load->n_operands == 2 ? load->operands[1].variable : NULL;
        if (from != a && from != b)
            continue;
        g_autofree char *old = lines[load->ptx_line - 1];
        GString *line = g_string_new(old);
        g_string_replace(line, from->name, from == a ? b->name : a->name, 1);
        lines[load->ptx_line - 1] = g_string_free(line, FALSE);
    }
    g_autoptr(SimtProgram) program = load_lines(experiments, lines);
    return experiment_is_always_right(experiments,
                                      (Experiment){ .program = program, .max_instructions = most });
}

static bool have_one_type(const PtxSourceName *a, const PtxSourceName *b)
{
    return a->name && b->name && a->indirections == b->indirections && a->is_const == b->is_const &&
           g_strcmp0(a->type_name, b->type_name) == 0;
}

bool repairs_find_exchanged(Experiments *experiments, const SimtFunction *kernel,
                            const char *names[2])
{
    const uint64_t most = allowance(experiments, &experiments->checker->debug);
    for (uint32_t i = 0; most && i < kernel->n_parameters; i++)
        for (uint32_t j = i + 1; j < kernel->n_parameters && experiments->budget > 0; j++) {
            const PtxVariable *a = kernel->parameters[i], *b = kernel->parameters[j];
            names[0] = a->source.name;
            names[1] = b->source.name;
            if (a->size == b->size && have_one_type(&a->source, &b->source) &&
                exchanging_helps(experiments, kernel, a, b, most))
                return true;
        }
    return false;
}

/* ---- Comparisons ---- */

static bool is_integer_order(const PtxInstruction *instruction)
{
    return instruction->line &&
           g_regex_match_simple("^setp\\.[lg][te]\\.[su]", instruction->mnemonic, 0, 0);
}

/* Turns < into <= and back, and likewise > and >=. */
static void move_boundary(char **lines, const PtxInstruction *comparison)
{
    char *mnemonic = strstr(lines[comparison->ptx_line - 1], "setp.");
    if (mnemonic)
        mnemonic[strlen("setp.l")] ^= 't' ^ 'e';
}

static bool moving_helps(Experiments *experiments, char **lines, const PtxInstruction *const *first,
                         guint count, uint64_t most)
{
    for (guint i = 0; i < count; i++)
        move_boundary(lines, first[i]);
    g_autoptr(SimtProgram) program = load_lines(experiments, lines);
    for (guint i = 0; i < count; i++)
        move_boundary(lines, first[i]);
    return experiment_is_always_right(experiments,
                                      (Experiment){ .program = program, .max_instructions = most });
}

uint32_t repairs_find_comparison(Experiments *experiments)
{
    g_autoptr(GPtrArray) comparisons =
        facts_instructions(experiments->checker->debug.program, is_integer_order);
    const PtxInstruction *const *all = (const PtxInstruction *const *)comparisons->pdata;
    const uint64_t most =
        comparisons->len ? allowance(experiments, &experiments->checker->debug) : 0;
    g_auto(GStrv) lines = ptx_lines(experiments);
    for (guint first = 0, i = 0; most && i < comparisons->len && experiments->budget > 0; i++) {
        /* The same slip is often made in every comparison of a line. */
        first = all[i]->line == all[first]->line ? first : i;
        const bool ends_line = i + 1 == comparisons->len || all[i + 1]->line != all[i]->line;
        if (moving_helps(experiments, lines, all + i, 1, most) ||
            (ends_line && i > first &&
             moving_helps(experiments, lines, all + first, i + 1 - first, most)))
            return all[i]->line;
    }
    return 0;
}

/* ---- Barriers ---- */

static bool has_race(const ExperimentResult *result, const Finding *race)
{
    const GPtrArray *findings =
        result->runtime ? simt_run_findings(runtime_device(result->runtime)) : NULL;
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->kind == VERDICT_RACE && other->severity == SEVERITY_ERROR &&
            findings_share_lines(other, race))
            return true;
    }
    return false;
}

/* A small shape, larger than the failing one, on which the race shows. */
static bool find_racing_shape(Experiments *experiments, const Finding *race, Shape *shape)
{
    const GArray *small = experiments->checker->lab->small_shapes;
    for (guint i = 0; i < small->len; i++) {
        *shape = g_array_index(small, Shape, i);
        if (shape_compare(shape, &experiments->failing) <= 0)
            continue;
        const Experiment unchanged = { .program = experiments->checker->debug.program,
                                       .shape = *shape };
        g_auto(ExperimentResult) result = experiment_run(experiments, &unchanged);
        if (has_race(&result, race))
            return true;
    }
    return false;
}

/* Whether barriers can be the cure: every thread reaches them, and no line races with itself, as it
 * does when threads share a place that each should have for itself. */
static bool suits_barriers(const ExperimentResult *result)
{
    const GPtrArray *findings =
        result->runtime ? simt_run_findings(runtime_device(result->runtime)) : NULL;
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR &&
            (finding->kind == VERDICT_BARRIER_DIVERGENCE ||
             finding->kind == VERDICT_LIMIT_EXCEEDED ||
             (finding->kind == VERDICT_RACE && finding->line == finding->other_line)))
            return false;
    }
    return findings != NULL;
}

static bool barrier_helps(Experiments *experiments, const Finding *race, const Shape *shape,
                          uint32_t line)
{
    g_auto(GStrv) lines = ptx_lines(experiments);
    uint32_t count = 0, added = 0;
    const SimtFunction *functions =
        simt_program_functions(experiments->checker->debug.program, &count);
    for (const SimtFunction *function = functions; function < functions + count; function++) {
        uint32_t i = 0;
        while (i < function->n_instructions && function->instructions[i].line != line)
            i++;
        if (i < function->n_instructions)
            put_before(lines, &function->instructions[i], "bar.sync 0;");
        added += i < function->n_instructions;
    }
    g_autoptr(SimtProgram) program = added ? load_lines(experiments, lines) : NULL;
    g_auto(ExperimentResult) result =
        experiment_run(experiments, &(Experiment){ .program = program, .shape = *shape });
    if (has_race(&result, race) || !suits_barriers(&result))
        return false;
    /* The barrier must also be reached by every thread on a shape with ragged edges. */
    const GArray *small = experiments->checker->lab->small_shapes;
    const Experiment ragged = { .program = program,
                                .shape = g_array_index(small, Shape, MIN(2, small->len - 1)) };
    if (shape_compare(&ragged.shape, shape) <= 0)
        return true;
    g_auto(ExperimentResult) larger = experiment_run(experiments, &ragged);
    return suits_barriers(&larger);
}

/* Tries the statements from line `last` back to `first`. Of those that help, returns the one in the
 * fewest braces, so that the barrier is not put inside a loop that does not need it. */
static uint32_t find_barrier_among(Experiments *experiments, const Finding *race,
                                   const Shape *shape, uint32_t first, uint32_t last)
{
    uint32_t best = 0, tried = 0;
    int best_depth = G_MAXINT, depth = G_MAXINT;
    for (uint32_t line = last; line >= first && tried < MOST_BARRIERS_TRIED; line--) {
        const int here = facts_statement_depth(experiments->checker->cuda->tokens, line);
        if (here <= 0 || here > depth || here >= best_depth)
            continue;
        depth = here;
        tried++;
        if (barrier_helps(experiments, race, shape, line)) {
            best = line;
            best_depth = here;
        } else if (best) {
            break;
        }
    }
    return best;
}

uint32_t repairs_find_barrier(Experiments *experiments, const Finding *race,
                              const ExperimentResult *unchanged, uint32_t likely)
{
    const uint32_t other = race->other_line ? race->other_line : race->line;
    const uint32_t first = MIN(race->line, other), last = MAX(race->line, other);
    Shape shape = experiments->failing;
    if (!first || (!has_race(unchanged, race) && !find_racing_shape(experiments, race, &shape)))
        return 0;
    if (likely && barrier_helps(experiments, race, &shape, likely))
        return likely;
    const uint32_t between = find_barrier_among(experiments, race, &shape, first + 1, last);
    return between ? between
                   : find_barrier_among(experiments, race, &shape,
                                        MAX(first, LINES_BACK + 1) - LINES_BACK, first);
}

/* ---- Shared memory ---- */

/* The block's threads clear the array between them, a byte each at a time. */
static void write_clearing(GString *ptx, const PtxVariable *array)
{
    g_autofree char *size = array->size ? g_strdup_printf("%" G_GUINT64_FORMAT, array->size)
                                        : g_strdup("%dynamic_smem_size");
    g_string_append_printf(
        ptx,
        "{ .reg .b32 %%z<6>; .reg .pred %%zp;"
        "mov.u32 %%z0, %%tid.z; mov.u32 %%z1, %%ntid.y; mov.u32 %%z2, %%tid.y; mad.lo.s32 %%z0, "
        "%%z0, %%z1, %%z2;"
        "mov.u32 %%z3, %%ntid.x; mov.u32 %%z2, %%tid.x; mad.lo.s32 %%z0, %%z0, %%z3, %%z2;"
        "mov.u32 %%z2, %%ntid.z; mul.lo.s32 %%z1, %%z1, %%z2; mul.lo.s32 %%z1, %%z1, %%z3;"
        "mov.u32 %%z4, %s; mov.u32 %%z5, %s;"
        "$Z_next: setp.ge.u32 %%zp, %%z0, %%z5; @%%zp bra $Z_done;"
        "add.s32 %%z2, %%z4, %%z0; st.shared.u8 [%%z2], 0; add.s32 %%z0, %%z0, %%z1; bra $Z_next;"
        "$Z_done: bar.sync 0; }",
        array->name, size);
}

static char *clearing_for(const SimtFunction *kernel)
{
    GString *ptx = g_string_new(NULL);
    g_autoptr(GPtrArray) arrays = facts_shared_arrays(kernel);
    for (guint i = 0; i < arrays->len; i++)
        write_clearing(ptx, arrays->pdata[i]);
    return g_string_free(ptx, FALSE);
}

bool repairs_zeros_help(Experiments *experiments)
{
    g_auto(GStrv) lines = ptx_lines(experiments);
    uint32_t count = 0;
    const SimtFunction *functions =
        simt_program_functions(experiments->checker->debug.program, &count);
    for (const SimtFunction *kernel = functions; kernel < functions + count; kernel++) {
        g_autofree char *clearing =
            kernel->is_kernel && kernel->n_instructions ? clearing_for(kernel) : NULL;
        if (clearing)
            put_before(lines, kernel->instructions, clearing);
    }
    g_autoptr(SimtProgram) program = load_lines(experiments, lines);
    /* With one element, a wrong index is right by accident. The next shape still fits one tile, so
     * nothing there is left over from a tile before. */
    const GArray *small = experiments->checker->lab->small_shapes;
    const Shape next = g_array_index(small, Shape, MIN(1, small->len - 1));
    return experiment_verdict(experiments,
                              &(Experiment){ .program = program, .shape = experiments->failing }) ==
               VERDICT_PASS &&
           (shape_compare(&next, &experiments->failing) <= 0 ||
            experiment_verdict(experiments, &(Experiment){ .program = program, .shape = next }) ==
                VERDICT_PASS);
}
