#include "grader/lab/debug/summary.h"

#include "grader/lab/report/report_json.h"
#include "grader/lab/report/report_text.h"

Verdict debug_summary_verdict(const Debuggee *debuggee)
{
    return debuggee->why ? VERDICT_WRONG_RESULT : findings_verdict(debuggee->findings);
}

static const LogbookLaunch *first_launch(const Debuggee *debuggee)
{
    return &g_array_index(debuggee->launches, LogbookLaunch, debuggee->start.launch);
}

static void write_why(Document *document, const Why *why, const ReportView *view)
{
    g_autofree char *text = why_text(why), *named = report_name_lines(view, text);
    document_gap(document);
    document_span(document_text(document, INK_BOLD, "%s", why->outcome), INK_PLAIN, " %s", named);
    document_gap(document);
    g_auto(GStrv) lines = g_strsplit(why->table ? why->table : "", "\n", -1);
    for (char **line = lines; *line && line[1]; line++)
        document_line(document, INK_CODE, "    %s", *line);
}

void debug_summary_write(Document *document, const Debuggee *debuggee, const ReportView *view)
{
    const LogbookLaunch *launch = first_launch(debuggee);
    const RunPlace start = debuggee->start;
    Document *report = report_begin(document, view);
    Document *title = document_line(report, INK_BOLD, "%s", launch->kernel->source_name);
    if (debuggee->subject.about)
        document_span(title, INK_PLAIN, " at %s", debuggee->subject.about);
    document_span(title, INK_PLAIN, ": %s",
                  debug_summary_verdict(debuggee) ? verdict_summary(debug_summary_verdict(debuggee))
                                                  : "no fault found");
    if (debuggee->subject.note)
        document_text(report, INK_WARN, "%s", debuggee->subject.note);
    if (debuggee->why)
        write_why(report, debuggee->why, view);
    for (guint i = 0; i < debuggee->findings->len; i++) {
        document_gap(report);
        report_write_finding(report, debuggee->findings->pdata[i], view);
    }
    g_autofree char *who = simt_describe_thread(launch->grid, launch->block, start.block,
                                                start.warp * WARP_SIZE + start.lane);
    g_autofree char *where =
        start.line ? g_strdup_printf("line %u", start.line) : g_strdup("its first line");
    g_autofree char *named = report_name_lines(view, where);
    document_gap(report);
    document_text(
        report, INK_FAINT,
        "On a terminal the debugger opens at %s, on %s. `warptutor trace --show NAME:LINE` "
        "prints values without one.",
        who, named);
}

static void add_place(cJSON *json, const char *key, RunPlace place)
{
    cJSON *object = cJSON_AddObjectToObject(json, key);
    json_add_number(object, "launch", place.launch);
    json_add_number(object, "block", (double)place.block);
    json_add_number(object, "warp", place.warp);
    json_add_number(object, "lane", place.lane);
    json_add_number(object, "line", place.line);
}

static cJSON *why_to_json(const Why *why)
{
    cJSON *json = cJSON_CreateObject();
    g_autofree char *text = why_text(why);
    json_add_text(json, "element", why->element);
    json_add_text(json, "outcome", why->outcome);
    json_add_text(json, "message", text);
    json_add_text(json, "example", why->table);
    return json;
}

cJSON *debug_summary_json(const Debuggee *debuggee)
{
    cJSON *json = cJSON_CreateObject();
    const LabCase *answers = debuggee->subject.answers;
    g_autofree char *shape = answers ? shape_text(&answers->request.shape) : NULL;
    json_add_text(json, "verdict", verdict_name(debug_summary_verdict(debuggee)));
    json_add_text(json, "kernel", first_launch(debuggee)->kernel->source_name);
    json_add_text(json, "shape", shape);
    cJSON_AddBoolToObject(json, "whole_numbers", answers && answers->request.is_whole);
    json_add_text(json, "note", debuggee->subject.note);
    add_place(json, "start", debuggee->start);
    cJSON_AddItemToObject(json, "findings", findings_to_json(debuggee->findings));
    cJSON_AddItemToObject(json, "why",
                          debuggee->why ? why_to_json(debuggee->why) : cJSON_CreateNull());
    return json;
}
