#include "grader/lab/trace/probe.h"

#include "base/error.h"
#include "grader/lab/check.h"
#include "grader/lab/defines.h"
#include "grader/lab/spec/fields.h"
#include "grader/lab/spec/scope.h"

#include <math.h>
#include <string.h>

enum { MAX_WORDS = 64 };

/* A description, read. */
typedef struct {
    char *source, *kernel, *measure;
    char **arguments, **defines;
    uint32_t line;
    Lab *lab; /* with `shape`, when the probe calls a GEMM's solve */
    Shape shape;
    TraceRequest request;
} ProbePlan;

static void plan_clear(ProbePlan *plan)
{
    g_free(plan->source);
    g_free(plan->kernel);
    g_free(plan->measure);
    g_strfreev(plan->arguments);
    g_strfreev(plan->defines);
    lab_free(plan->lab);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProbePlan, plan_clear)

void probe_free(Probe *probe)
{
    if (!probe)
        return;
    trace_free(probe->trace);
    g_free(probe->source);
    g_free(probe);
}

static gboolean read_source(ProbePlan *plan, const cJSON *json, const char *course_dir,
                            GError **error)
{
    if (!json_member(json, "file"))
        return field_text(
            json, json_member(json, "source") && !json_member(json, "code") ? "source" : "code",
            NULL, &plan->source, error);
    g_autofree char *path = NULL;
    if (!field_path(json, "file", course_dir, &path, error))
        return FALSE;
    plan->source = check_read_source(path, error);
    return plan->source || field_blame(error, "file: ");
}

static gboolean read_words(const cJSON *json, const char *key, char ***words, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, key, 0, MAX_WORDS, &list, error))
        return FALSE;
    *words = g_new0(char *, MAX_WORDS + 1);
    guint count = 0;
    cJSON_ArrayForEach (item, list) {
        (*words)[count] = field_value_text(item);
        if (!(*words)[count++])
            return input_error(error, "%s[%u]: must be text or a number", key, count - 1);
    }
    return TRUE;
}

static gboolean read_line(ProbePlan *plan, const cJSON *json, GError **error)
{
    const char *text = json_string(json, "line");
    const char *found = text && *text ? strstr(plan->source, text) : NULL;
    if (text && !found)
        return input_error(error, "line: the code has no '%s'", text);
    double line = 1;
    for (const char *c = plan->source; *c && c != found; c++)
        line += *c == '\n';
    if (!text && !field_number(json, "line", 1, line, &line, error))
        return FALSE;
    plan->line = json_member(json, "line") ? (uint32_t)line : 0;
    return TRUE;
}

static gboolean read_dim3(const cJSON *json, const char *key, Dim3 *dim, GError **error)
{
    g_autofree char *text = NULL;
    return field_text(json, key, NULL, &text, error) &&
           (trace_parse_dim3(text, dim, error) || field_blame(error, "%s: ", key));
}

static gboolean read_launch(ProbePlan *plan, const cJSON *json, GError **error)
{
    TraceRequest *request = &plan->request;
    double shared = 0, block = -1, warp = -1, visit = 0, phase = -1, shown = -1;
    if (!read_dim3(json, "grid", &request->grid, error) ||
        !read_dim3(json, "block", &request->block, error) ||
        !field_number(json, "shared", 0, 1 << 20, &shared, error) ||
        !field_number(json, "in_block", 0, 1e15, &block, error) ||
        !field_number(json, "shown_block", 0, 1e15, &shown, error) ||
        !field_number(json, "warp", 0, 31, &warp, error) ||
        !field_number(json, "visit", 1, 1e9, &visit, error) ||
        !field_number(json, "phase", 0, 1e9, &phase, error) ||
        !field_text(json, "kernel", "", &plan->kernel, error))
        return FALSE;
    block = warp >= 0 ? MAX(block, 0) : block;
    request->source = plan->source;
    request->kernel = *plan->kernel ? plan->kernel : NULL;
    request->dynamic_shared = (uint32_t)shared;
    request->arguments = (const char *const *)plan->arguments;
    request->defines = (const char *const *)plan->defines;
    request->shown_block = (uint64_t)(shown >= 0 ? shown : MAX(block, 0));
    request->filter = (TraceFilter){ (uint64_t)(block + 1), (uint32_t)(warp + 1), (uint32_t)visit,
                                     (uint32_t)(phase + 1) };
    return TRUE;
}

static gboolean read_shape(ProbePlan *plan, const cJSON *json, GError **error)
{
    g_autofree char *text = NULL;
    plan->lab = lab_new_gemm();
    return field_text(json, "shape", NULL, &text, error) &&
           (lab_parse_shape(plan->lab, text, &plan->shape, error) || field_blame(error, "shape: "));
}

static double per(uint64_t total, uint64_t count)
{
    return count ? (double)total / (double)count : 0;
}

/* Returns how many of the names need no line. */
static guint trace_scope(Scope *scope, const Trace *trace, const TraceLine *line)
{
    scope_add(scope, "blocks", (double)trace->blocks);
    scope_add(scope, "threads",
              (double)trace->blocks * trace->block.x * trace->block.y * trace->block.z);
    scope_add(scope, "warps", (double)trace->warps);
    scope_add(scope, "warps_per_block", trace->warps_per_block);
    scope_add_counters(scope, &trace->counters, NAN);
    const guint count = scope->count;
    scope_add(scope, "active_warps", (double)line->active_warps);
    scope_add(scope, "divergent_warps", (double)line->divergent_warps);
    scope_add(scope, "efficiency", per(line->lanes, 32 * line->visits));
    scope_add(scope, "lanes", (double)line->lanes);
    scope_add(scope, "visits", (double)line->visits);
    scope_add(scope, "requests", (double)line->global_requests);
    scope_add(scope, "sectors", per(line->global_sectors, line->global_requests));
    scope_add(scope, "ways", line->bank_ways);
    scope_add(scope, "uniform_trips", (double)line->uniform_trips);
    scope_add(scope, "divergent_trips", (double)line->divergent_trips);
    return count;
}

static gboolean check_measure(const ProbePlan *plan, GError **error)
{
    Scope scope = { 0 };
    guint lineless = SCOPE_CAPACITY;
    if (plan->lab) {
        scope_add_counters(&scope, NULL, 0);
        scope_add_resources(&scope, &(Resources){ 0 });
    } else {
        lineless = trace_scope(&scope, &(Trace){ 0 }, &(TraceLine){ 0 });
    }
    if (!scope_check(&scope, plan->measure, error))
        return field_blame(error, "measure: ");
    return plan->line || !scope_uses_after(&scope, lineless, plan->measure) ||
           input_error(error, "line: is missing, and the measure is taken on a line");
}

static gboolean read_plan(ProbePlan *plan, const cJSON *json, const char *course_dir,
                          GError **error)
{
    static const char *const keys[] = {
        "measure", "code",     "source", "file",  "defines",     "kernel",
        "grid",    "block",    "shared", "args",  "shape",       "line",
        "warp",    "in_block", "visit",  "phase", "shown_block", NULL,
    };
    if (field_known(json, keys, error) && read_source(plan, json, course_dir, error) &&
        read_words(json, "args", &plan->arguments, error) &&
        read_words(json, "defines", &plan->defines, error) && read_line(plan, json, error) &&
        (json_member(json, "shape") ? read_shape : read_launch)(plan, json, error) &&
        field_text(json, "measure", NULL, &plan->measure, error) && check_measure(plan, error))
        return TRUE;
    return field_blame(error, "probe.");
}

gboolean probe_validate(const cJSON *description, const char *course_dir, GError **error)
{
    g_auto(ProbePlan) plan = { 0 };
    return read_plan(&plan, description, course_dir, error);
}

static gboolean refuse_faults(const GPtrArray *findings, GError **error)
{
    const Finding *fault = findings_winner(findings);
    return !fault || input_error(error, "probe: %s on line %u of its code: %s",
                                 verdict_name(fault->kind), fault->line, fault->message);
}

static gboolean measure_solve(const ProbePlan *plan, const gint *cancel, Probe *probe,
                              GError **error)
{
    g_auto(GStrv) rest = NULL;
    g_autofree char *source =
        defines_apply(plan->source, (const char *const *)plan->defines, &rest, error);
    const CheckOptions options = { .shape = &plan->shape,
                                   .defines = (const char *const *)rest,
                                   .cancel = cancel };
    g_autoptr(Report) report = source ? check_source(plan->lab, source, &options, error) : NULL;
    if (!report || !refuse_faults(report->findings, error))
        return FALSE;
    probe->value = report_measure(report, plan->line, plan->measure);
    return TRUE;
}

static gboolean measure_launch(ProbePlan *plan, const gint *cancel, Probe *probe, GError **error)
{
    plan->request.cancel = cancel;
    probe->trace = trace_run(&plan->request, error);
    if (!probe->trace || !refuse_faults(probe->trace->findings, error))
        return FALSE;
    Scope scope = { 0 };
    trace_scope(&scope, probe->trace, &probe->trace->lines[plan->line]);
    probe->value = scope_evaluate(&scope, plan->measure);
    return TRUE;
}

Probe *probe_run(const cJSON *description, const char *course_dir, const gint *cancel,
                 GError **error)
{
    g_auto(ProbePlan) plan = { 0 };
    g_autoptr(Probe) probe = g_new0(Probe, 1);
    if (!read_plan(&plan, description, course_dir, error) ||
        !(plan.lab ? measure_solve(&plan, cancel, probe, error)
                   : measure_launch(&plan, cancel, probe, error)))
        return NULL;
    if (isnan(probe->value)) {
        input_error(error, "probe.measure: '%s' has no value on this run", plan.measure);
        return NULL;
    }
    probe->line = plan.line;
    probe->source = g_steal_pointer(&plan.source);
    return g_steal_pointer(&probe);
}
