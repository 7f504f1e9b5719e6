/* Gives a kernel the partial credit that its lab offers (spec/credit.h).
 *
 * A right kernel earns the points for being right, and those of each goal that it meets. A faulty
 * one earns the better of two things: a share for the shapes that it gets right, or a share of what
 * it would earn without its fault. To learn the latter, the whole check is made again, with the
 * missing barrier put in or with the interpreter overlooking that kind of fault. A kernel that is
 * wrong in some other way too, or that does nothing but race, therefore gains nothing by it. */
#include "grader/lab/advice/repairs.h"
#include "grader/lab/checker.h"
#include "grader/lab/report/report_text.h"

enum { MOST_BARRIERS = 4, BUSY_LAUNCHER = 20000 /* instructions */ };

static const Finding *first_error(const Report *report, Verdict kind)
{
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->kind == kind && finding->severity == SEVERITY_ERROR)
            return finding;
    }
    return NULL;
}

/* Takes `why`. */
static void award(Report *report, double points, char *why)
{
    g_free(report->credit);
    report->credit = why;
    report->score = points;
}

static void credit_right_kernel(const Lab *lab, Report *report)
{
    const double *goal_points = lab->credit.goal_points;
    if (report->verdict == VERDICT_PASS) {
        report->score = lab->points - credit_speed_points(&lab->credit);
        return;
    }
    double points = credit_right_points(lab);
    GString *why = g_string_new(NULL);
    g_string_printf(why, "The right result earns %.4g", points);
    for (uint32_t i = 0; goal_points && i < report->n_goals; i++) {
        const double earned = report->goals[i].met ? goal_points[i] : 0;
        g_string_append_printf(why, "; goal %u earns %.4g of %.4g", i + 1, earned, goal_points[i]);
        points += earned;
    }
    award(report, points, g_string_free(g_string_append_c(why, '.'), FALSE));
    const Finding *unclear = goal_points ? first_error(report, VERDICT_UNSUPPORTED) : NULL;
    report->doubt = unclear ? g_strdup(unclear->message) : NULL;
}

/* ---- Right on some shapes ---- */

/* Results that the launcher works out by itself are no kernel's. */
static bool launcher_does_the_work(Checker *checker, const char *right_shape)
{
    Experiments experiments = experiments_begin(checker);
    Experiment experiment = { .program = checker->debug.program };
    lab_parse_shape(checker->lab, right_shape, &experiment.shape, NULL);
    g_auto(ExperimentResult) result = experiment_run(&experiments, &experiment);
    const SimtRun *run = result.runtime ? runtime_device(result.runtime) : NULL;
    return run && simt_run_launcher_instructions(run) >
                      MAX((uint64_t)BUSY_LAUNCHER, simt_run_counters(run).thread_instructions);
}

static void credit_shapes(Checker *checker)
{
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    const guint right = g_strv_length(report->shapes);
    if (lab->credit.shapes_share == 0 || right == 0 ||
        launcher_does_the_work(checker, report->shapes[right - 1]))
        return;
    /* A kernel that is right on all that were planned has failed on a further one. */
    const guint all = MAX(checker->n_planned, right + 1);
    const double most = lab->credit.shapes_share * credit_right_points(lab);
    award(report, most * right / all,
          g_strdup_printf("It is right on %u of %u shapes, which earns that share of %.4g points.",
                          right, all, most));
}

/* ---- Right apart from a fault ---- */

/* The file with a barrier added that removes the race, or NULL if none is found. */
static char *with_barrier(Checker *checker, const Finding *race)
{
    if (checker->options->n_barriers_added == MOST_BARRIERS)
        return NULL;
    Experiments experiments = experiments_begin(checker);
    g_auto(ExperimentResult) unchanged =
        experiment_run(&experiments, &(Experiment){ .program = checker->debug.program,
                                                    .shape = experiments.failing });
    const uint32_t line =
        repairs_find_barrier(&experiments, race, &unchanged, checker->barrier_line);
    const CudaSource *cuda = checker->cuda;
    for (guint i = 0; line && i < cuda->tokens->len; i++) {
        const SourceToken *token = &g_array_index(cuda->tokens, SourceToken, i);
        if (token->line == line)
            return g_strdup_printf("%.*s__syncthreads(); %s", (int)(token->text - cuda->text),
                                   cuda->text, token->text);
    }
    return NULL;
}

static bool may_lack_barrier(const Finding *fault)
{
    return fault->facts.symptom == SYMPTOM_RACE_IN_BLOCK ||
           fault->facts.symptom == SYMPTOM_RACE_WITH_COPY;
}

/* Why it is unclear what the kernel would earn without its fault, or NULL. */
static char *doubt_about(const Finding *fault, const Report *without, bool is_repaired)
{
    /* Threads that wait at different barriers cannot go on, so such a run may show nothing. */
    if (without->needs_review ||
        (fault->kind == VERDICT_BARRIER_DIVERGENCE && !report_is_right(without)))
        return g_strdup_printf("Apart from its %s, warptutor cannot tell whether it is right.",
                               verdict_name(fault->kind));
    if (may_lack_barrier(fault) && !fault->facts.both_store && !is_repaired &&
        !report_is_right(without))
        return g_strdup("No place was found where a barrier removes its race, so warptutor cannot "
                        "tell whether it is right apart from that.");
    return g_strdup(without->doubt);
}

static gboolean credit_fault(Checker *checker, GError **error)
{
    Report *report = checker->report;
    const Finding *fault = first_error(report, report->verdict);
    double share = checker->lab->credit.fault_shares[report->verdict];
    if (share == 0 || checker->options->overlooked & 1U << report->verdict)
        return TRUE;
    if (report->verdict == VERDICT_RACE && checker->options->n_barriers_added > 0)
        share = 1; /* a kind of fault costs its share once */
    g_autofree char *repaired = may_lack_barrier(fault) ? with_barrier(checker, fault) : NULL;
    CheckOptions options = *checker->options;
    options.progress = NULL;
    options.optimised = NULL;
    options.n_barriers_added += repaired != NULL;
    options.overlooked |= repaired ? 0 : 1U << report->verdict;
    g_autoptr(Report) without =
        check_source(checker->lab, repaired ? repaired : checker->cuda->text, &options, error);
    if (!without)
        return FALSE;
    report->needs_review = without->needs_review && without->verdict != VERDICT_UNSUPPORTED;
    report->doubt = doubt_about(fault, without, repaired != NULL);
    if (share * without->score > report->score)
        award(report, share * without->score,
              g_strdup_printf("Apart from its fault (%s) it would earn %.4g points, and it keeps "
                              "%.4g%% of those.",
                              verdict_name(report->verdict), without->score, 100 * share));
    return TRUE;
}

static void mention_tiers(const Lab *lab, Report *report)
{
    GString *text = g_string_new(report->credit);
    g_string_append_printf(text, "%sGrading adds points for the predicted time of a right kernel:",
                           text->len ? " " : "");
    for (uint32_t i = 0; i < lab->credit.n_tiers; i++)
        g_string_append_printf(text, "%s %g for at most %g ms", i ? ", or" : "",
                               lab->credit.tiers[i].points, 1000 * lab->credit.tiers[i].seconds);
    award(report, report->score, g_string_free(g_string_append_c(text, '.'), FALSE));
}

gboolean partial_credit_give(Checker *checker, GError **error)
{
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    if (!lab->credit.is_given || report->needs_review ||
        (report->origin == ORIGIN_STARTER && report->verdict != VERDICT_PASS))
        return TRUE;
    if (report_is_right(report)) {
        credit_right_kernel(lab, report);
    } else if (!checker->options->shape) {
        credit_shapes(checker);
        if (!credit_fault(checker, error))
            return FALSE;
    }
    if (lab->credit.n_tiers > 0 && !checker->options->grading)
        mention_tiers(lab, report);
    return TRUE;
}
