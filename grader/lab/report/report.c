#include "grader/lab/report/report.h"

#include "course/course.h"
#include "expr/number.h"
#include "grader/lab/spec/scope.h"

#include <math.h>
#include <string.h>

void report_free(Report *report)
{
    if (!report)
        return;
    for (uint32_t i = 0; i < report->n_goals; i++)
        g_free(report->goals[i].text);
    void *const owned[] = {
        report->lab,
        report->credit,
        report->doubt,
        report->failing_shape,
        report->pattern,
        report->map,
        report->example,
        report->launcher,
        report->compiler_log,
        report->output,
        report->unlaunched,
        report->compiler,
        report->measured_shape,
        report->lines,
        report->goals,
        report->resources.device,
        report->resources.kernel,
        report->resources.limiter,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
    g_strfreev(report->shapes);
    g_clear_pointer(&report->findings, g_ptr_array_unref);
    g_free(report);
}

double report_measure(const Report *report, uint32_t line, const char *expression)
{
    const SimtCounters none = { 0 }, *counters = &report->counters;
    if (line)
        counters = line < report->n_lines ? &report->lines[line] : &none;
    Scope scope = { 0 };
    scope_add_counters(&scope, report->measured_shape ? counters : NULL, report->flops);
    scope_add_resources(&scope, &report->resources);
    return scope_evaluate(&scope, expression);
}

/* A wide load takes more sectors and is better for it, and registers are traded for occupancy. */
const Metric *report_metrics(uint32_t *count)
{
    static const Metric metrics[] = {
        { "intensity", "intensity", "FLOP/B", 1, FIGURES_INTENSITY },
        { "warp_instructions", "warp instructions", "", -1, FIGURES_INSTRUCTIONS },
        { "simd_efficiency", "SIMD efficiency", "%", 1, FIGURES_LANES },
        { "divergent_branches", "divergent branches", "", -1, FIGURES_LANES },
        { "global_load_bytes", "bytes loaded", "", -1, FIGURES_INTENSITY },
        { "sectors_per_request", "sectors per load", "", 0, FIGURES_SECTORS },
        { "store_sectors_per_request", "sectors per store", "", 0, FIGURES_SECTORS },
        { "shared_load_conflicts + shared_store_conflicts", "bank conflicts", "", -1,
          FIGURES_BANKS },
        { "registers", "registers", "", 0, FIGURES_OCCUPANCY },
        { "occupancy", "occupancy", "%", 0, FIGURES_OCCUPANCY },
    };
    *count = G_N_ELEMENTS(metrics);
    return metrics;
}

/* A goal's measure needs a group if it names a counter with one of these in its name. */
static FigureGroups figures_measured(const char *measure)
{
    static const struct {
        const char *part;
        FigureGroup group;
    } names[] = {
        { "warp_instructions", FIGURES_INSTRUCTIONS },
        { "simd_efficiency", FIGURES_LANES },
        { "divergent_branches", FIGURES_LANES },
        { "sectors", FIGURES_SECTORS },
        { "wasted_", FIGURES_SECTORS },
        { "load_conflicts", FIGURES_BANKS },
        { "store_conflicts", FIGURES_BANKS },
        { "wavefronts", FIGURES_BANKS },
        { "registers", FIGURES_OCCUPANCY },
        { "occupancy", FIGURES_OCCUPANCY },
        { "intensity", FIGURES_INTENSITY },
    };
    FigureGroups groups = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        groups |= strstr(measure, names[i].part) ? 1U << names[i].group : 0;
    return groups;
}

FigureGroups report_goal_figures(const Lab *lab)
{
    FigureGroups groups = 0;
    for (uint32_t i = 0; i < lab->n_goals; i++)
        groups |= figures_measured(lab->goals[i].measure);
    return groups;
}

FigureGroups report_hidden_figures(const Course *course, const Lab *lab)
{
    const guint index = map_index(course, lab->id);
    const FigureGroups untaught = index < course->n_items ? course->map[index].untaught : 0;
    return lab->is_puzzle ? ALL_FIGURES : untaught & ~report_goal_figures(lab);
}

char *report_metric_text(const Report *report, const Metric *metric)
{
    const double value = report_measure(report, 0, metric->key);
    if (isnan(value))
        return g_strdup("-");
    const bool is_share = g_str_equal(metric->unit, "%");
    g_autofree char *number = number_format(is_share ? 100 * value : value, 3);
    return g_strconcat(number, *metric->unit && !is_share ? " " : "", metric->unit, NULL);
}

/* A miss must not be rounded into what the goal asks for. */
static int figures_to_show(const GoalResult *goal)
{
    int figures = 4;
    for (; !goal->met && figures < 12; figures++) {
        const double unit = pow(10, floor(log10(fabs(goal->value))) + 1 - figures);
        if (!(MAX(goal->at_least - goal->value, goal->value - goal->at_most) < unit))
            break;
    }
    return figures;
}

char *goal_result_text(const GoalResult *goal)
{
    const char *unit = goal->is_percentage ? "%" : "";
    GString *text = g_string_new("not measured");
    if (!isnan(goal->value)) {
        g_autofree char *value = number_format(goal->value, figures_to_show(goal));
        g_string_printf(text, "measured %s%s", value, unit);
    }
    g_string_append(text, ", needs ");
    if (goal->at_least == goal->at_most)
        g_string_append_printf(text, "%.10g", goal->at_least);
    else if (isinf(goal->at_most))
        g_string_append_printf(text, "at least %.10g", goal->at_least);
    else if (isinf(goal->at_least))
        g_string_append_printf(text, "at most %.10g", goal->at_most);
    else
        g_string_append_printf(text, "%.10g to %.10g", goal->at_least, goal->at_most);
    return g_string_free(g_string_append(text, unit), FALSE);
}

const char *verdict_words(Verdict verdict)
{
    static const char *const words[VERDICT_COUNT] = {
        [VERDICT_PASS] = "passed",
        [VERDICT_COMPILE_ERROR] = "compile error",
        [VERDICT_BAD_LAUNCH] = "bad launch",
        [VERDICT_OUT_OF_BOUNDS] = "out of bounds",
        [VERDICT_MISALIGNED] = "misaligned access",
        [VERDICT_RACE] = "race",
        [VERDICT_BARRIER_DIVERGENCE] = "missed barrier",
        [VERDICT_UNINITIALISED_READ] = "unwritten value",
        [VERDICT_INPUT_MODIFIED] = "input overwritten",
        [VERDICT_WRONG_RESULT] = "wrong result",
        [VERDICT_LIMIT_EXCEEDED] = "past a limit",
        [VERDICT_GOAL_MISSED] = "goal missed",
        [VERDICT_UNSUPPORTED] = "not supported",
    };
    return words[verdict];
}

const char *verdict_summary(Verdict verdict)
{
    static const char *const summaries[VERDICT_COUNT] = {
        [VERDICT_PASS] = "right on every shape, with no fault found",
        [VERDICT_COMPILE_ERROR] = "the file does not build",
        [VERDICT_BAD_LAUNCH] = "the device would refuse a launch",
        [VERDICT_OUT_OF_BOUNDS] = "an access falls outside its array",
        [VERDICT_MISALIGNED] = "an access is not aligned to its size",
        [VERDICT_RACE] = "threads race on the same memory",
        [VERDICT_BARRIER_DIVERGENCE] = "some threads miss a barrier",
        [VERDICT_UNINITIALISED_READ] = "a value is used before it is written",
        [VERDICT_INPUT_MODIFIED] = "an input is overwritten",
        [VERDICT_WRONG_RESULT] = "the output is not the right answer",
        [VERDICT_LIMIT_EXCEEDED] = "the code ran past a limit",
        [VERDICT_GOAL_MISSED] = "right, but short of the lab's goal",
        [VERDICT_UNSUPPORTED] = "warptutor cannot run this code; that is no fault of yours",
    };
    return summaries[verdict];
}
