#include "cli/finished.h"

#include "grader/class/output/results.h"

enum { MOST_STUDENTS = 20, MOST_REASONS = 3 };

static cJSON *record_json(const Record *record)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "student", record->student);
    cJSON_AddStringToObject(json, "name", record->name);
    cJSON_AddStringToObject(json, "status", status_name(record->status));
    cJSON_AddNumberToObject(json, "total", points_round(record->total));
    cJSON_AddBoolToObject(json, "late", record->late);
    cJSON_AddBoolToObject(json, "excused", record->excused);
    cJSON_AddItemToObject(json, "reasons", json_from_strings(record->reviews));
    cJSON_AddItemToObject(json, "notes", json_from_strings(record->notes));
    return json;
}

static void print_json(const Finished *finished, const Summary *summary)
{
    const Results *results = finished->results;
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "out", finished->folder);
    cJSON_AddStringToObject(json, "assignment", results_text(results, "assignment"));
    for (Status status = STATUS_GRADED; status < STATUS_COUNT; status++)
        cJSON_AddNumberToObject(json, status_name(status), summary->count[status]);
    cJSON_AddNumberToObject(json, "late", summary->late);
    cJSON_AddNumberToObject(json, "max", points_round(json_number(results->run, "max", 0)));
    cJSON_AddNumberToObject(json, "mean", points_round(summary->mean));
    cJSON_AddNumberToObject(json, "median", points_round(summary->median));
    cJSON_AddNumberToObject(json, "changes", finished->changes);
    cJSON_AddNumberToObject(json, "kernels", finished->kernels);
    cJSON_AddNumberToObject(json, "kernels_checked", finished->checked);
    cJSON_AddItemToObject(json, "remarks", json_from_strings(finished->remarks));
    cJSON *students = cJSON_AddArrayToObject(json, "students");
    for (guint i = 0; i < results->records->len; i++)
        cJSON_AddItemToArray(students, record_json(results->records->pdata[i]));
    cli_print_json(json);
}

static void print_line(const char *indent, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n\t", ' ');
    cli_print("%s%s\n", indent, line);
}

static void print_record(const Record *record)
{
    g_autofree char *who = *record->name ? g_strdup_printf("%s (%s)", record->student, record->name)
                                         : g_strdup(record->student);
    print_line("  ", who);
    const GPtrArray *reasons = record->reviews;
    for (guint i = 0; i < MIN(reasons->len, MOST_REASONS); i++)
        print_line("      ", reasons->pdata[i]);
    if (reasons->len > MOST_REASONS)
        cli_print("      and %u more reasons\n", reasons->len - MOST_REASONS);
}

static void print_status(const Results *results, Status status, guint count, const char *heading)
{
    if (count > 0)
        cli_print_styled(INK_WARN, "\n%s (%u)\n", heading, count);
    for (guint i = 0, shown = 0; i < results->records->len && shown < MOST_STUDENTS; i++) {
        const Record *record = results->records->pdata[i];
        if (record->status == status) {
            print_record(record);
            shown++;
        }
    }
    if (count > MOST_STUDENTS)
        cli_print("  and %u more, in notes.csv\n", count - MOST_STUDENTS);
}

static void print_files(const Finished *finished, const Summary *summary)
{
    const cJSON *run = finished->results->run, *sheet = json_member(run, "sheet");
    cli_print_styled(INK_BOLD, "\nIn %s\n", finished->folder);
    if (finished->has_upload) {
        const cJSON *header = json_member(sheet, "header");
        const int mark =
            cJSON_GetArraySize(header) - 1 - cJSON_IsTrue(json_member(sheet, "feedback"));
        cli_print("  upload.csv   to upload: \"%s\", out of %s\n",
                  cJSON_GetStringValue(cJSON_GetArrayItem(header, mark)),
                  points_text(json_number(sheet, "points", json_number(run, "max", 0))).text);
    }
    cli_print("  grades.csv   every mark\n"
              "  report.html  how the class did\n"
              "  feedback/    a file for each student\n"
              "  notes.csv    who is missing, late or for review, and why\n");
    if (finished->is_regrade)
        cli_print("  changes.csv  %u changed since the last run\n", finished->changes);
    if (summary->count[STATUS_REVIEW] > 0 && json_number(run, "shards", 1) == 1)
        cli_print(
            "\nThose for review have no mark yet. Put your decisions in %s/overrides.csv and\n"
            "grade again; `warptutor grade --help` shows how.\n",
            finished->folder);
}

static void print_text(const Finished *finished, const Summary *summary)
{
    const Results *results = finished->results;
    cli_print_styled(INK_BOLD, "%s", results_text(results, "title"));
    if (json_number(results->run, "shards", 1) > 1)
        cli_print(", shard %g/%g", json_number(results->run, "shard", 0),
                  json_number(results->run, "shards", 1));
    cli_print("\n%u graded, %u for review, %u missing; %u late, %u with a note\n",
              summary->count[STATUS_GRADED], summary->count[STATUS_REVIEW],
              summary->count[STATUS_MISSING], summary->late, summary->noted);
    if (summary->count[STATUS_GRADED] > 0)
        cli_print("Mean %s and median %s, out of %s\n", points_text(summary->mean).text,
                  points_text(summary->median).text,
                  points_text(json_number(results->run, "max", 0)).text);
    if (finished->kernels > 0)
        cli_print("Distinct kernels: %u checked, %u from the cache\n", finished->checked,
                  finished->kernels - finished->checked);
    print_status(results, STATUS_REVIEW, summary->count[STATUS_REVIEW], "For review");
    print_status(results, STATUS_MISSING, summary->count[STATUS_MISSING], "Missing");
    print_files(finished, summary);
    for (guint i = 0; i < finished->remarks->len; i++)
        cli_print_styled(INK_WARN, "\n%s\n", (const char *)finished->remarks->pdata[i]);
}

void finished_print(const Finished *finished, gboolean as_json)
{
    const Summary summary = results_summary(finished->results);
    (as_json ? print_json : print_text)(finished, &summary);
}
