#include "grader/lab/trace/probe.h"

#include "base/error.h"
#include "grader/lab/check.h"
#include "grader/lab/profile/profile.h"
#include "grader/lab/spec/scope.h"
#include "toolchain/defines.h"
#include "toolchain/gather.h"

#include <math.h>
#include <string.h>

enum { MAX_WORDS = 64, MAX_COMPARED = 8 };

/* A probe's description, once it has been read. */
typedef struct {
    JsonReader reader; /* owns the text below */
    const char *source, *measure;
    const char **defines;
    uint32_t line;
    Lab *lab; /* with `shape`, when the probe calls a GEMM's solve */
    Shape shape;
    TraceRequest request;
    const Device *device; /* when the launch is timed at full size, and not traced */
} ProbePlan;

static void plan_clear(ProbePlan *plan)
{
    json_reader_clear(&plan->reader);
    lab_free(plan->lab);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProbePlan, plan_clear)

void probe_free(Probe *probe)
{
    if (!probe)
        return;
    trace_free(probe->trace);
    g_free(probe->source);
    g_free(probe->times);
    g_free(probe);
}

static const char *read_source(const Field *root, const char *course_dir)
{
    const Field file = field_member(root, "file");
    if (!file.json)
        return member_text(root, "code", json_string(root->json, "source"));
    const char *path = field_as_path(&file, course_dir);
    g_autoptr(GError) error = NULL;
    char *text = path ? gather_read(path, &error) : NULL;
    field_blame(&file, error);
    return text ? arena_own(&root->reader->memory, text, g_free) : "";
}

static const char **read_words(const Field *root, const char *key)
{
    const Field list = field_member(root, key);
    const char **words = FIELD_NEW(root, const char *, field_array(&list, 0, MAX_WORDS) + 1);
    FIELD_EACH (word, &list)
        words[word.index] = field_as_text(&word);
    return words;
}

/* A line is given by its number or by some text on it. */
static uint32_t read_line(const Field *root, const char *source)
{
    const Field field = field_member(root, "line");
    const char *text = cJSON_GetStringValue(field.json);
    const char *found = text && *text ? strstr(source, text) : NULL;
    if (text && !found)
        field_fail(&field, "the code has no '%s'", text);
    uint32_t line = 1;
    for (const char *c = source; *c && c != found; c++)
        line += *c == '\n';
    return text ? line : (uint32_t)member_number(root, "line", 0, 1, line);
}

static Dim3 read_dim3(const Field *root, const char *key)
{
    const Field field = field_member(root, key);
    Dim3 dim = { 0 };
    g_autoptr(GError) error = NULL;
    target_parse_dim3(field_as_text(&field), &dim, &error);
    field_blame(&field, error);
    return dim;
}

static void read_launch(ProbePlan *plan, const Field *root)
{
    TraceRequest *request = &plan->request;
    request->target.source = plan->source;
    request->target.defines = plan->defines;
    request->target.grid = read_dim3(root, "grid");
    request->target.block = read_dim3(root, "block");
    request->target.dynamic_shared = (uint32_t)member_number(root, "shared", 0, 0, 1 << 20);
    const char *kernel = member_text(root, "kernel", "");
    request->target.kernel = *kernel ? kernel : NULL;

    /* A filter counts from 1, so that 0 can mean any. */
    const double warp = member_number(root, "warp", -1, 0, 31);
    const double block = member_number(root, "in_block", warp >= 0 ? 0 : -1, 0, 1e15);
    const double visit = member_number(root, "visit", 0, 1, 1e9);
    const double phase = member_number(root, "phase", -1, 0, 1e9);
    request->shown_block = (uint64_t)member_number(root, "shown_block", MAX(block, 0), 0, 1e15);
    request->filter = (TraceFilter){ (uint64_t)(block + 1), (uint32_t)(warp + 1), (uint32_t)visit,
                                     (uint32_t)(phase + 1) };
}

static void read_shape(ProbePlan *plan, const Field *field)
{
    g_autoptr(GError) error = NULL;
    plan->lab = lab_new_gemm();
    lab_parse_shape(plan->lab, field_as_text(field), &plan->shape, &error);
    field_blame(field, error);
}

static double per(uint64_t total, uint64_t count)
{
    return count ? (double)total / (double)count : 0;
}

#define NAMES_ON_A_LINE                                                                         \
    "active_warps divergent_warps efficiency lanes visits requests sectors ways uniform_trips " \
    "divergent_trips"

static void trace_scope(Scope *scope, const Trace *trace, const TraceLine *line)
{
    scope_add(scope, "blocks", (double)trace->blocks);
    scope_add(scope, "threads",
              (double)trace->blocks * trace->block.x * trace->block.y * trace->block.z);
    scope_add(scope, "warps", (double)trace->warps);
    scope_add(scope, "warps_per_block", trace->warps_per_block);
    scope_add_counters(scope, &trace->counters, NAN);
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
}

static void time_scope(Scope *scope, const Prediction *prediction, const TimingStep *step)
{
    scope_add(scope, "seconds", prediction->seconds);
    scope_add(scope, "dram_read_bytes", step->dram_read_bytes);
    scope_add(scope, "dram_write_bytes", step->dram_write_bytes);
    scope_add(scope, "l2_bytes", step->l2_bytes);
    scope_add(scope, "l1_hit_rate", step->l1_hit_rate);
    scope_add(scope, "l2_hit_rate", step->l2_hit_rate);
    scope_add(scope, "blocks_per_sm", step->blocks_per_sm);
    scope_add(scope, "waves", step->waves);
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        scope_add(scope, timing_limiter_name(unit).key, step->busy[unit]);
}

static void read_measure(ProbePlan *plan, const Field *root)
{
    const Field measure = field_member(root, "measure"), line = field_member(root, "line");
    plan->measure = field_as_text(&measure);
    Scope scope = { 0 };
    if (plan->device) {
        time_scope(&scope, &(Prediction){ 0 }, &(TimingStep){ 0 });
    } else if (plan->lab) {
        scope_add_counters(&scope, NULL, 0);
        scope_add_resources(&scope, &(Resources){ 0 });
    } else {
        trace_scope(&scope, &(Trace){ 0 }, &(TraceLine){ 0 });
    }
    scope_check(&scope, plan->measure, &measure);
    if (!plan->line && scope_uses(&scope, plan->measure, NAMES_ON_A_LINE))
        field_fail(&line, "is missing, and the measure is taken on a line");
}

static void read_device(ProbePlan *plan, const Field *root)
{
    const Field device = field_member(root, "device");
    g_autoptr(GError) error = NULL;
    plan->device = device.json ? device_find(field_as_text(&device), &error) : NULL;
    field_blame(&device, error);
}

static gboolean read_plan(ProbePlan *plan, const cJSON *json, const char *course_dir,
                          GError **error)
{
    plan->reader.is_lenient = TRUE;
    const Field root = { &plan->reader, .json = json, .key = "probe" };
    field_object(&root, "measure code source file defines kernel grid block shared args shape line "
                        "warp in_block visit phase shown_block device");
    read_device(plan, &root);
    plan->source = read_source(&root, course_dir);
    plan->request.target.arguments = read_words(&root, "args");
    plan->defines = read_words(&root, "defines");
    plan->line = read_line(&root, plan->source);
    const Field shape = field_member(&root, "shape");
    if (shape.json)
        read_shape(plan, &shape);
    else
        read_launch(plan, &root);
    read_measure(plan, &root);
    return json_reader_ok(&plan->reader, error);
}

/* ---- Probes that compare launches ---- */

/* The probe of one of the launches in "compare": the whole's keys, with the launch's own in their
 * place. Its label stays in `launch`. */
static cJSON *compared_probe(const cJSON *whole, const cJSON *launch)
{
    cJSON *probe = cJSON_Duplicate(whole, TRUE);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, launch)
        json_put(probe, member->string, cJSON_Duplicate(member, TRUE));
    static const char *const not_passed_on[] = { "compare", "label", "about" };
    for (gsize i = 0; i < G_N_ELEMENTS(not_passed_on); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(probe, not_passed_on[i]);
    json_put(probe, "measure", cJSON_CreateString("seconds"));
    return probe;
}

static gboolean read_comparison(const cJSON *description, GError **error)
{
    g_auto(JsonReader) reader = { .is_lenient = TRUE };
    const Field root = { &reader, .json = description, .key = "probe" };
    const Field launches = field_member(&root, "compare");
    member_text(&root, "device", NULL);
    member_text(&root, "about", NULL);
    field_array(&launches, 1, MAX_COMPARED);
    FIELD_EACH (launch, &launches) {
        field_object(&launch, "label defines kernel grid block shared args shape");
        member_text(&launch, "label", NULL);
    }
    return json_reader_ok(&reader, error);
}

static gboolean compare_times(const cJSON *description, const char *course_dir, const gint *cancel,
                              Probe *probe, GError **error)
{
    const Device *device = read_comparison(description, error)
                               ? device_find(json_string(description, "device"), error)
                               : NULL;
    if (!device)
        return FALSE;
    g_autoptr(GString) text = g_string_new(json_string(description, "about"));
    g_string_append_printf(text, "\n\n| | Predicted for the %s |\n|---|--:|\n", device->name);
    const cJSON *launch = NULL;
    cJSON_ArrayForEach (launch, json_member(description, "compare")) {
        g_autoptr(cJSON) one = compared_probe(description, launch);
        g_autoptr(Probe) timed = probe_run(one, course_dir, cancel, error);
        if (!timed)
            return FALSE;
        g_autofree char *time = profile_seconds_text(timed->value);
        g_string_append_printf(text, "| %s | %s |\n", json_string(launch, "label"), time);
    }
    probe->value = NAN;
    probe->times = g_string_free(g_steal_pointer(&text), FALSE);
    return TRUE;
}

/* ---- Checking and running ---- */

gboolean probe_validate(const cJSON *description, const char *course_dir, GError **error)
{
    g_auto(ProbePlan) plan = { 0 };
    const cJSON *launches = json_member(description, "compare"), *launch = NULL;
    if (!launches)
        return read_plan(&plan, description, course_dir, error);
    if (!read_comparison(description, error))
        return FALSE;
    cJSON_ArrayForEach (launch, launches) {
        g_autoptr(cJSON) one = compared_probe(description, launch);
        if (!probe_validate(one, course_dir, error))
            return FALSE;
    }
    return TRUE;
}

bool probe_is_predicted(const cJSON *description)
{
    return json_member(description, "device") != NULL;
}

bool probe_is_traced(const cJSON *description)
{
    return description && !json_member(description, "shape") && !probe_is_predicted(description);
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
    g_autofree char *source = defines_apply(plan->source, plan->defines, &rest, error);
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
    plan->request.target.cancel = cancel;
    probe->trace = trace_run(&plan->request, error);
    if (!probe->trace || !refuse_faults(probe->trace->findings, error))
        return FALSE;
    Scope scope = { 0 };
    trace_scope(&scope, probe->trace, &probe->trace->lines[plan->line]);
    probe->value = scope_evaluate(&scope, plan->measure);
    return TRUE;
}

static gboolean measure_time(const ProbePlan *plan, const gint *cancel, Probe *probe,
                             GError **error)
{
    const LaunchTarget solve = { plan->source, plan->defines, plan->lab, .shape = &plan->shape };
    LaunchTarget target = plan->lab ? solve : plan->request.target;
    target.cancel = cancel;
    g_autoptr(Profile) profile = profile_run(&target, plan->device, error);
    if (!profile || !refuse_faults(profile->findings, error))
        return FALSE;
    if (!profile->prediction)
        return input_error(error, "probe: %s", profile->why_not);
    Scope scope = { 0 };
    time_scope(&scope, profile->prediction, prediction_longest(profile->prediction));
    probe->value = scope_evaluate(&scope, plan->measure);
    return TRUE;
}

Probe *probe_run(const cJSON *description, const char *course_dir, const gint *cancel,
                 GError **error)
{
    g_auto(ProbePlan) plan = { 0 };
    g_autoptr(Probe) probe = g_new0(Probe, 1);
    if (json_member(description, "compare"))
        return compare_times(description, course_dir, cancel, probe, error)
                   ? g_steal_pointer(&probe)
                   : NULL;
    if (!read_plan(&plan, description, course_dir, error) ||
        !(plan.device ? measure_time(&plan, cancel, probe, error)
          : plan.lab  ? measure_solve(&plan, cancel, probe, error)
                      : measure_launch(&plan, cancel, probe, error)))
        return NULL;
    if (isnan(probe->value)) {
        input_error(error, "probe.measure: '%s' has no value on this run", plan.measure);
        return NULL;
    }
    probe->line = plan.line;
    probe->source = g_strdup(plan.source);
    return g_steal_pointer(&probe);
}
