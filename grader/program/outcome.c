#include "grader/program/outcome.h"

#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"

#include <math.h>
#include <string.h>

enum { MAX_ROWS = 15, MAX_FINDINGS = 12, MAX_NAME_WIDTH = 28 };

/* ---- Making it ---- */

static void add_entry(cJSON *json, const LedgerEntry *entry)
{
    json_add_text(json, "kernel", entry->name);
    json_add_number(json, "line", entry->line);
    json_add_number(json, "count", (double)entry->count);
    json_add_number(json, "seconds", entry->is_timed ? entry->seconds : NAN);
    json_add_text(json, "limiter",
                  entry->is_timed ? timing_limiter_name(entry->step.limiter).key : NULL);
    cJSON_AddBoolToObject(json, "fault", entry->has_fault);
    if (!entry->kernel.function)
        return;
    json_add_dim3(json, "grid", entry->grid);
    json_add_dim3(json, "block", entry->block);
    json_add_number(json, "dynamic_shared", entry->dynamic_shared);
    json_add_number(json, "registers", entry->is_timed ? (double)entry->step.registers : NAN);
    json_add_number(json, "occupancy", entry->is_timed ? entry->step.occupancy : NAN);
    const SimtCounters *counters = &entry->counters;
    cJSON_AddItemToObject(json, "counters",
                          counters_to_json(counters, 2 * (double)(counters->multiply_adds +
                                                                  counters->matrix_multiply_adds)));
}

cJSON *program_outcome_new(const ProgramFacts *facts)
{
    const Runtime *runtime = facts->runtime;
    g_autoptr(GPtrArray) none = findings_new();
    const GPtrArray *findings = runtime ? simt_run_findings(runtime_device(runtime)) : none;
    const GPtrArray *ledger = runtime ? runtime_ledger(runtime) : none;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", 1);
    json_add_text(json, "verdict", verdict_name(findings_verdict(findings)));
    cJSON_AddItemToObject(json, "findings", findings_to_json(findings));
    cJSON *launches = cJSON_AddArrayToObject(json, "launches");
    double seconds = 0;
    for (guint i = 0; i < ledger->len; i++) {
        add_entry(json_append_object(launches), ledger->pdata[i]);
        seconds += ((const LedgerEntry *)ledger->pdata[i])->seconds;
    }
    json_add_text(json, "device", facts->device->id);
    json_add_text(json, "device_name", facts->device->name);
    json_add_number(json, "kernel_seconds", seconds);
    json_add_number(json, "transfer_seconds", runtime ? runtime_transfer_seconds(runtime) : 0);
    cJSON_AddBoolToObject(json, "timed_itself", facts->has_timed_itself);
    cJSON_AddBoolToObject(json, "interrupted", facts->was_interrupted);
    json_add_text(json, "main_file", facts->file);
    json_add_text(json, "source", facts->source);
    return json;
}

static void add_compile_error(cJSON *findings, const char *file, double line, const char *message)
{
    g_autoptr(GPtrArray) one = findings_new();
    findings_add(one, VERDICT_COMPILE_ERROR, SEVERITY_ERROR, (uint32_t)line, NULL, "%s", message);
    g_autoptr(cJSON) list = findings_to_json(one);
    cJSON *finding = cJSON_DetachItemFromArray(list, 0);
    json_add_text(finding, "file", file);
    cJSON_AddItemToArray(findings, finding);
}

/* nvcc starts an error with "file(3): ", and g++ with "file:3:14: ". */
cJSON *program_outcome_of_failed_build(const Device *device, const char *log)
{
    cJSON *json = program_outcome_new(&(ProgramFacts){ .device = device });
    json_put(json, "verdict", cJSON_CreateString(verdict_name(VERDICT_COMPILE_ERROR)));
    cJSON *findings = json_member(json, "findings");
    g_autoptr(GRegex) heading = g_regex_new(
        "^(.+?)(?:\\((\\d+)\\)|:(\\d+):\\d+): (?:fatal |catastrophic )?error[^:]*: (.*)$",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(heading, log, 0, &match);
         g_match_info_matches(match) && cJSON_GetArraySize(findings) < MAX_FINDINGS;
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        add_compile_error(findings, parts[1], g_ascii_strtod(*parts[2] ? parts[2] : parts[3], NULL),
                          parts[4]);
    }
    if (cJSON_GetArraySize(findings) == 0)
        add_compile_error(findings, NULL, 0, log);
    json_add_text(json, "compiler_log", log);
    return json;
}

cJSON *program_outcome_of_lost_run(const Device *device)
{
    cJSON *json = program_outcome_new(&(ProgramFacts){ .device = device, .file = "the program" });
    g_autoptr(GPtrArray) findings = findings_new();
    findings_add(findings, VERDICT_LIMIT_EXCEEDED, SEVERITY_ERROR, 0,
                 "The system does that when it runs out of memory. If so, try a smaller size.",
                 "It was killed before it could report, so nothing is known of its launches.");
    json_put(json, "verdict", cJSON_CreateString(verdict_name(findings_verdict(findings))));
    json_put(json, "findings", findings_to_json(findings));
    return json;
}

Verdict program_outcome_verdict(const cJSON *outcome)
{
    g_autoptr(GPtrArray) findings = findings_from_json(json_member(outcome, "findings"));
    return findings_verdict(findings);
}

/* A file is known by its path from the main file's folder, unless it lies elsewhere. */
static void complete_path(cJSON *json, const char *key, const char *line_key, const char *main_file)
{
    const char *name = json_string(json, key), *slash = strrchr(main_file, '/');
    const int kept = slash && name && *name != '/' ? (int)(slash + 1 - main_file) : 0;
    g_autofree char *path =
        name ? g_strdup_printf("%.*s%s", kept, main_file, name) : g_strdup(main_file);
    json_put(json, key,
             json_number(json, line_key, 0) > 0 ? cJSON_CreateString(path) : cJSON_CreateNull());
}

void program_outcome_publish(cJSON *outcome)
{
    g_autoptr(cJSON) source = cJSON_DetachItemFromObject(outcome, "source");
    g_autoptr(cJSON) main_file = cJSON_DetachItemFromObject(outcome, "main_file");
    if (!cJSON_IsString(source) || !cJSON_IsString(main_file))
        return;
    report_json_name_files(outcome, source->valuestring);
    cJSON *item;
    cJSON_ArrayForEach (item, json_member(outcome, "findings")) {
        complete_path(item, "file", "line", main_file->valuestring);
        complete_path(item, "other_file", "other_line", main_file->valuestring);
    }
    cJSON_ArrayForEach (item, json_member(outcome, "launches"))
        complete_path(item, "file", "line", main_file->valuestring);
}

/* ---- In words ---- */

static void write_findings(Document *document, const cJSON *outcome, const ReportView *view)
{
    g_autoptr(GPtrArray) findings = findings_from_json(json_member(outcome, "findings"));
    Document *block = report_begin(document, view);
    for (guint i = 0; i < MIN(findings->len, MAX_FINDINGS); i++) {
        report_write_finding(block, findings->pdata[i], view);
        document_gap(block);
    }
    if (findings->len > MAX_FINDINGS)
        document_line(block, INK_FAINT, "... and %u more", findings->len - MAX_FINDINGS);
}

static char *sides_text(const cJSON *sides)
{
    int count = cJSON_GetArraySize(sides);
    while (count > 1 && cJSON_GetNumberValue(cJSON_GetArrayItem(sides, count - 1)) == 1)
        count--;
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, i ? "x%.0f" : "%.0f",
                               cJSON_GetNumberValue(cJSON_GetArrayItem(sides, i)));
    return g_string_free(text, FALSE);
}

static void add_number(Document *row, const char *text)
{
    document_cell(row, INK_PLAIN, "%s", text)->align_right = TRUE;
}

/* The sum of two counters over that of two others; "-" if there were none of those. */
static void add_ratio(Document *row, const cJSON *counters, const char *const names[4],
                      bool is_share)
{
    double values[4];
    for (int i = 0; i < 4; i++)
        values[i] = names[i] ? json_number(counters, names[i], 0) : 0;
    const double ratio = (values[0] + values[1]) / (values[2] + values[3]);
    g_autofree char *text =
        is_share ? g_strdup_printf("%.0f%%", 100 * ratio) : g_strdup_printf("%.1f", ratio);
    add_number(row, isfinite(ratio) ? text : "-");
}

static void write_launch(Document *row, const cJSON *launch, const ReportView *view)
{
    static const char *const sectors[] = { "global_load_sectors", "global_store_sectors",
                                           "global_load_requests", "global_store_requests" };
    static const char *const conflicts[] = { "shared_load_conflicts", "shared_store_conflicts",
                                             "shared_load_requests", "shared_store_requests" };
    static const char *const divergence[] = { "divergent_branches", NULL, "branches", NULL };
    const double seconds = json_number(launch, "seconds", NAN);
    const char *limiter = json_string(launch, "limiter");
    const cJSON *counters = json_member(launch, "counters");
    g_autofree char *line =
        g_strdup_printf("%u", report_own_line(view, (uint32_t)json_number(launch, "line", 0)));
    g_autofree char *grid = sides_text(json_member(launch, "grid"));
    g_autofree char *block = sides_text(json_member(launch, "block"));
    g_autofree char *count = g_strdup_printf("%.0f", json_number(launch, "count", 0));
    g_autofree char *time = isfinite(seconds) ? profile_seconds_text(seconds) : g_strdup("-");
    add_number(row, line);
    document_cell(row, cJSON_IsTrue(json_member(launch, "fault")) ? INK_BAD : INK_BOLD, "%.*s",
                  MAX_NAME_WIDTH, json_string(launch, "kernel"));
    document_cell(row, INK_PLAIN, "%s%s%s", grid, *grid ? ", " : "", block);
    add_number(row, count);
    add_number(row, time);
    document_cell(row, INK_PLAIN, "%s", limiter ? limiter : "-");
    add_ratio(row, counters, sectors, false);
    add_ratio(row, counters, conflicts, false);
    add_ratio(row, counters, divergence, true);
}

/* How many launches take longer than this one, or as long and come earlier. */
static int rank_of(const cJSON *launches, const cJSON *launch)
{
    const double seconds = json_number(launch, "seconds", 0);
    int rank = 0;
    bool is_earlier = true;
    for (const cJSON *other = launches->child; other && rank < MAX_ROWS; other = other->next) {
        is_earlier &= other != launch;
        rank += json_number(other, "seconds", 0) > seconds ||
                (is_earlier && json_number(other, "seconds", 0) == seconds);
    }
    return rank;
}

static void write_launches(Document *document, const cJSON *outcome, const ReportView *view,
                           int marked, int first_tag)
{
    static const char *const titles[] = { "line",    "kernel",  "grid, block", "times",    "in all",
                                          "limiter", "sectors", "conflicts",   "divergent" };
    const cJSON *launches = json_member(outcome, "launches"), *launch;
    document_heading(document, "Launches, with times predicted for the %s",
                     json_string(outcome, "device_name"));
    Document *table = document_add(document, BLOCK_TABLE), *row = document_add(table, BLOCK_ROW);
    for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
        document_cell(row, INK_FAINT, "%s", titles[i])->align_right =
            i == 0 || i == 3 || i == 4 || i > 5;
    int n_left_out = 0, index = 0;
    cJSON_ArrayForEach (launch, launches) {
        if (!view->on_screen && rank_of(launches, launch) >= MAX_ROWS &&
            !cJSON_IsTrue(json_member(launch, "fault"))) {
            n_left_out++;
            continue;
        }
        row = document_add(table, BLOCK_ROW);
        write_launch(row, launch, view);
        if (view->on_screen)
            row->marks = INK_TAG(first_tag + index) | (index == marked ? INK_REVERSE : 0);
        index++;
    }
    if (n_left_out)
        document_line(document, INK_FAINT, "... and %d shorter ones", n_left_out);
    document_text(
        document, INK_FAINT,
        "Sectors are per warp's access to global memory, where 4 is coalesced floats. "
        "Bank conflicts are per access to shared memory. Divergent is a share of branches.");
}

static const char *summary_of(Verdict verdict)
{
    return verdict == VERDICT_PASS           ? "no fault was found"
           : verdict == VERDICT_WRONG_RESULT ? "a kernel gives up"
           : verdict == VERDICT_BAD_LAUNCH   ? "the device refuses a launch or a call"
           : verdict == VERDICT_OUT_OF_BOUNDS
               ? "memory is used outside its bounds, or from the wrong side"
               : verdict_summary(verdict);
}

ReportView program_outcome_view(const cJSON *outcome, bool on_screen)
{
    return (ReportView){ .file_name = json_text(outcome, "main_file"),
                         .source = json_string(outcome, "source"),
                         .on_screen = on_screen };
}

static void write_outcome(Document *document, const cJSON *outcome, ReportView view, int marked,
                          int first_tag)
{
    const Verdict verdict = program_outcome_verdict(outcome);
    write_findings(document, outcome, &view);
    if (cJSON_GetArraySize(json_member(outcome, "launches")) > 0) {
        g_autofree char *kernels = profile_seconds_text(json_number(outcome, "kernel_seconds", 0));
        g_autofree char *copies = profile_seconds_text(json_number(outcome, "transfer_seconds", 0));
        write_launches(document, outcome, &view, marked, first_tag);
        document_gap(document);
        Document *total =
            document_text(document, INK_PLAIN, "Kernels take %s in all, and copies and sets %s.",
                          kernels, copies);
        if (cJSON_IsTrue(json_member(outcome, "timed_itself")))
            document_span(
                total, INK_PLAIN,
                " The times that the program measured are predictions too: its events and "
                "clocks showed the device's predicted time, and the real time of its own "
                "host code.");
    } else if (verdict == VERDICT_PASS) {
        document_text(document, INK_PLAIN, "The program launched no kernel.");
    }
    if (json_string(outcome, "signal") && !cJSON_IsTrue(json_member(outcome, "interrupted")))
        document_text(document, INK_BAD, "The program was ended by a signal: %s.",
                      json_string(outcome, "signal"));
    const bool was_interrupted = cJSON_IsTrue(json_member(outcome, "interrupted"));
    Document *line =
        document_text(document, (verdict == VERDICT_PASS ? INK_GOOD : INK_BAD) | INK_BOLD, "%s",
                      was_interrupted ? "interrupted" : verdict_name(verdict));
    document_span(line, INK_PLAIN, ": %s%s", was_interrupted ? "so far, " : "",
                  summary_of(verdict));
}

void program_outcome_write(Document *document, const cJSON *outcome)
{
    write_outcome(document, outcome, program_outcome_view(outcome, false), 0, 0);
}

void program_outcome_write_on_screen(Document *document, const cJSON *outcome, int marked,
                                     int first_tag)
{
    write_outcome(document, outcome, program_outcome_view(outcome, true), marked, first_tag);
}
