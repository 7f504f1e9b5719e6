#include "grader/lab/report/report_json.h"

#include "base/error.h"
#include "base/text.h"
#include "grader/lab/spec/scope.h"
#include "toolchain/gather.h"

#include <math.h>
#include <string.h>

enum { MAX_LINE = 1 << 21 };

static const char *const origin_names[] = { "own", "starter", "solution" };

/* The members that are plain text. */
#define REPORT_TEXTS(X) \
    X(credit)           \
    X(doubt)            \
    X(lab)              \
    X(failing_shape)    \
    X(pattern)          \
    X(map)              \
    X(example) X(launcher) X(compiler_log) X(output) X(unlaunched) X(compiler) X(measured_shape)
#define RESOURCE_TEXTS(X) X(device) X(kernel) X(limiter)
#define RESOURCE_COUNTS(X) \
    X(registers) X(spill_bytes) X(shared_bytes) X(block_threads) X(blocks_per_sm)

void json_add_text(cJSON *object, const char *key, const char *text)
{
    g_autofree char *printable = text ? text_printable(text) : NULL;
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(printable) : cJSON_CreateNull());
}

void json_add_number(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key,
                          isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void json_add_dim3(cJSON *object, const char *key, Dim3 sides)
{
    cJSON_AddItemToObject(
        object, key, cJSON_CreateDoubleArray((const double[]){ sides.x, sides.y, sides.z }, 3));
}

cJSON *json_append_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

cJSON *findings_to_json(const GPtrArray *findings)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        cJSON *json = json_append_object(list);
        json_add_text(json, "kind", verdict_name(finding->kind));
        json_add_text(json, "severity", finding->severity == SEVERITY_ERROR ? "error" : "warning");
        json_add_number(json, "line", finding->line);
        json_add_number(json, "other_line", finding->other_line);
        json_add_text(json, "message", finding->message);
        json_add_text(json, "advice", finding->advice);
    }
    return list;
}

static cJSON *add_counters(cJSON *json, const SimtCounters *counters, double flops)
{
    Scope scope = { 0 };
    scope_add_counters(&scope, counters, flops);
    for (guint i = 0; i < scope.count; i++)
        if (!g_str_equal(scope.names[i], "flops"))
            json_add_number(json, scope.names[i], scope.values[i]);
    return json;
}

cJSON *counters_to_json(const SimtCounters *counters, double flops)
{
    return add_counters(cJSON_CreateObject(), counters, flops);
}

static void add_measurements(cJSON *json, const Report *report)
{
    cJSON_AddItemToObject(json, "counters",
                          report->measured_shape
                              ? counters_to_json(&report->counters, report->flops)
                              : cJSON_CreateNull());
    json_add_number(json, "flops", report->flops);
    cJSON *lines = cJSON_AddArrayToObject(json, "lines");
    for (uint32_t line = 0; line < report->n_lines; line++) {
        if (memcmp(&report->lines[line], &(SimtCounters){ 0 }, sizeof(SimtCounters)) == 0)
            continue;
        cJSON *row = json_append_object(lines);
        json_add_number(row, "line", line);
        add_counters(row, &report->lines[line], report->flops);
    }
}

static void add_goals(cJSON *json, const Report *report)
{
    cJSON *goals = cJSON_AddArrayToObject(json, "goals");
    for (const GoalResult *goal = report->goals; goal != report->goals + report->n_goals; goal++) {
        cJSON *row = json_append_object(goals);
        json_add_text(row, "text", goal->text);
        json_add_number(row, "value", goal->value);
        json_add_number(row, "at_least", goal->at_least);
        json_add_number(row, "at_most", goal->at_most);
        cJSON_AddBoolToObject(row, "percent", goal->is_percentage);
        cJSON_AddBoolToObject(row, "met", goal->met);
    }
}

static void add_resources(cJSON *json, const Resources *resources)
{
#define ADD_TEXT(name) json_add_text(json, #name, resources->name);
#define ADD_COUNT(name) \
    json_add_number(json, #name, resources->device ? (double)resources->name : NAN);
    RESOURCE_COUNTS(ADD_COUNT)
    ADD_COUNT(occupancy)
    RESOURCE_TEXTS(ADD_TEXT)
#undef ADD_TEXT
#undef ADD_COUNT
}

cJSON *report_to_json(const Report *report)
{
    cJSON *json = cJSON_CreateObject();
    json_add_number(json, "format", 1);
    json_add_text(json, "verdict", verdict_name(report->verdict));
    cJSON_AddItemToObject(json, "findings", findings_to_json(report->findings));
    json_add_number(json, "score", report->needs_review ? NAN : report->score);
    json_add_number(json, "max_score", report->max_score);
    cJSON_AddBoolToObject(json, "needs_review", report->needs_review);
    json_add_text(json, "origin", origin_names[report->origin]);
#define ADD_TEXT(name) json_add_text(json, #name, report->name);
    REPORT_TEXTS(ADD_TEXT)
#undef ADD_TEXT
    cJSON *shapes = cJSON_AddArrayToObject(json, "shapes");
    for (char **shape = report->shapes; shape && *shape; shape++)
        cJSON_AddItemToArray(shapes, cJSON_CreateString(*shape));
    add_goals(json, report);
    add_resources(json, &report->resources);
    add_measurements(json, report);
    cJSON *seconds = cJSON_AddObjectToObject(json, "seconds");
    json_add_number(seconds, "compile", round(report->compile_seconds * 1e4) / 1e4);
    json_add_number(seconds, "run", round(report->run_seconds * 1e4) / 1e4);
    return json;
}

static uint64_t read_count(const cJSON *json, const char *key, double most)
{
    const double value = json_number(json, key, 0);
    return value >= 0 && value <= most ? (uint64_t)value : 0;
}

static char *read_text(const cJSON *json, const char *key)
{
    const char *text = json_string(json, key);
    return g_strdup(text ? text : "");
}

static bool read_verdict(const char *name, Verdict *verdict)
{
    for (*verdict = VERDICT_PASS; *verdict < VERDICT_COUNT; (*verdict)++)
        if (g_strcmp0(name, verdict_name(*verdict)) == 0)
            return true;
    return false;
}

GPtrArray *findings_from_json(const cJSON *list)
{
    GPtrArray *findings = findings_new();
    const cJSON *json;
    cJSON_ArrayForEach (json, list) {
        Verdict kind;
        if (!read_verdict(json_string(json, "kind"), &kind))
            continue;
        const bool warns = g_strcmp0(json_string(json, "severity"), "warning") == 0;
        g_autofree char *message = read_text(json, "message");
        Finding *finding = findings_add(findings, kind, warns ? SEVERITY_WARNING : SEVERITY_ERROR,
                                        (uint32_t)read_count(json, "line", MAX_LINE),
                                        json_string(json, "advice"), "%s", message);
        finding->other_line = (uint32_t)read_count(json, "other_line", MAX_LINE);
    }
    return findings;
}

static SimtCounters read_counters(const cJSON *json)
{
#define READ_COUNTER(name) .name = read_count(json, #name, 0x1p63),
    return (SimtCounters){ SIMT_COUNTERS(READ_COUNTER) };
#undef READ_COUNTER
}

static void read_lines(Report *report, const cJSON *list)
{
    const cJSON *json;
    cJSON_ArrayForEach (json, list)
        report->n_lines = MAX(report->n_lines, (uint32_t)read_count(json, "line", MAX_LINE) + 1);
    report->lines = g_new0(SimtCounters, report->n_lines);
    cJSON_ArrayForEach (json, list)
        report->lines[read_count(json, "line", MAX_LINE)] = read_counters(json);
}

static void read_goals(Report *report, const cJSON *list)
{
    report->goals = g_new0(GoalResult, cJSON_GetArraySize(list));
    const cJSON *json;
    cJSON_ArrayForEach (json, list)
        report->goals[report->n_goals++] = (GoalResult){
            .text = read_text(json, "text"),
            .value = json_number(json, "value", NAN),
            .at_least = json_number(json, "at_least", -INFINITY),
            .at_most = json_number(json, "at_most", INFINITY),
            .met = cJSON_IsTrue(json_member(json, "met")),
            .is_percentage = cJSON_IsTrue(json_member(json, "percent")),
        };
}

static Resources read_resources(const cJSON *json)
{
    if (!json_string(json, "device"))
        return (Resources){ 0 };
#define READ_TEXT(name) .name = read_text(json, #name),
#define READ_COUNT(name) .name = (uint32_t)read_count(json, #name, UINT32_MAX),
    return (Resources){ .occupancy = json_number(json, "occupancy", 0),
                        RESOURCE_TEXTS(READ_TEXT) RESOURCE_COUNTS(READ_COUNT) };
#undef READ_TEXT
#undef READ_COUNT
}

Report *report_from_json(const cJSON *json, GError **error)
{
    Verdict verdict;
    if (!read_verdict(json_string(json, "verdict"), &verdict)) {
        input_error(error, "the stored report has no verdict that this version knows");
        return NULL;
    }
    Report *report = g_new(Report, 1);
    *report = (Report){
        .verdict = verdict,
        .findings = findings_from_json(json_member(json, "findings")),
        .score = json_number(json, "score", 0),
        .max_score = json_number(json, "max_score", 0),
        .needs_review = cJSON_IsTrue(json_member(json, "needs_review")),
        .shapes = json_strings(json_member(json, "shapes")),
        .flops = json_number(json, "flops", 0),
        .counters = read_counters(json_member(json, "counters")),
        .resources = read_resources(json),
        .compile_seconds = json_number(json_member(json, "seconds"), "compile", 0),
        .run_seconds = json_number(json_member(json, "seconds"), "run", 0),
    };
#define READ_TEXT(name) report->name = g_strdup(json_string(json, #name));
    REPORT_TEXTS(READ_TEXT)
#undef READ_TEXT
    for (gsize i = 0; i < G_N_ELEMENTS(origin_names); i++)
        if (g_strcmp0(json_string(json, "origin"), origin_names[i]) == 0)
            report->origin = (Origin)i;
    read_lines(report, json_member(json, "lines"));
    read_goals(report, json_member(json, "goals"));
    return report;
}

static void name_file(cJSON *object, const char *line_key, const char *file_key,
                      const GArray *files)
{
    guint line = (guint)json_number(object, line_key, 0);
    const GatheredFile *file = gather_place(files, &line);
    if (*file->name) {
        cJSON_SetNumberValue(json_member(object, line_key), line);
        json_add_text(object, file_key, file->name);
    }
}

static void name_files(cJSON *json, const GArray *files)
{
    static const char *const texts[] = { "message", "advice", "compiler_log", "unlaunched", NULL };
    cJSON *child;
    cJSON_ArrayForEach (child, json) {
        const bool is_text =
            cJSON_IsString(child) && child->string && g_strv_contains(texts, child->string);
        g_autofree char *named = is_text ? gather_name_lines(files, child->valuestring) : NULL;
        if (named)
            cJSON_SetValuestring(child, named);
        name_files(child, files);
    }
    if (cJSON_IsObject(json)) {
        name_file(json, "line", "file", files);
        name_file(json, "other_line", "other_file", files);
    }
}

void report_json_name_files(cJSON *json, const char *source)
{
    g_autoptr(GArray) files = gather_files(source);
    if (files->len > 1)
        name_files(json, files);
}
