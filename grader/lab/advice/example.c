#include "grader/lab/advice/example.h"

#include "grader/lab/debug/why.h"
#include "grader/lab/spec/shape.h"

/* In warp instructions under -G, and in bytes: about a tenth of a second. */
enum { EXAMPLE_BUDGET = 1500000, MOST_BYTES = 1 << 20 };

static Why *explain(const CaseRequest *request, bool *has_finished)
{
    g_autoptr(LabCase) lab_case = lab_case_new(request, NULL);
    if (!lab_case)
        return NULL;
    g_autoptr(Lineage) lineage = lineage_new();
    g_autoptr(Runtime) runtime = lab_case_try(lab_case, &lineage->watcher);
    const SimtRun *run = runtime_device(runtime);
    uint64_t base, offset;
    *has_finished = simt_run_budget_left(run) > 0;
    if (findings_winner(simt_run_findings(run)) || !lab_case_first_wrong(lab_case, &base, &offset))
        return NULL;
    Why *why = why_explain(lineage, lab_case, base, offset, request->options.cancel);
    if (!why->is_telling)
        g_clear_pointer(&why, why_free);
    return why;
}

static void add_to_report(Checker *checker, const CaseRequest *request, const Why *why)
{
    Finding *finding = checker->report->findings->pdata[0];
    g_autofree char *words = lab_shape_words(checker->lab, &request->shape);
    g_autofree char *text = why_text(why), *before = finding->message;
    finding->message = shape_compare(&request->shape, &checker->mismatch_shape) == 0
                           ? g_strjoin("\n", before, text, NULL)
                           : g_strdup_printf("%s\nAt %s: %s", before, words, text);
    if (why->table)
        checker->report->example = g_strdup_printf(
            "At %s%s:\n%s", words, request->is_whole ? ", with small whole numbers for inputs" : "",
            why->table);
}

void example_give(Checker *checker)
{
    const Lab *lab = checker->lab;
    CaseRequest request = {
        .lab = lab,
        .shape = checker->failing_shapes[VERDICT_WRONG_RESULT],
        .seed = checker->options->seed,
        .program = checker->debug.program,
        .options = trial_options(checker, EXAMPLE_BUDGET, 0),
    };
    request.options.threads = 1;
    request.options.cancel = checker->options->cancel;
    if (!checker->report->pattern || !request.shape.n_sizes ||
        !problem_lay_out(lab, &request.shape, 0, MOST_BYTES, &(Problem){ 0 }, NULL) ||
        (lab->reference_source && !checker_wait(checker, &checker->reference_debug, NULL)))
        return;
    request.reference = checker->reference_debug.program;
    bool has_finished =
        lab->reference || (request.reference && simt_program_find(request.reference, "solve"));
    for (int is_whole = 1; is_whole >= 0 && has_finished; is_whole--) {
        request.is_whole = is_whole;
        g_autoptr(Why) why = explain(&request, &has_finished);
        if (why) {
            add_to_report(checker, &request, why);
            return;
        }
    }
}
