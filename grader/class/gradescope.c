#include "grader/class/gradescope.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "base/text.h"
#include "course/course.h"
#include "grader/class/output/results.h"
#include "workspace/zip.h"

#include <math.h>
#include <string.h>

enum { MAX_FILE_BYTES = 64 << 20 };

/* The program is built in the image, whose C library is not this machine's. */
static const char SETUP[] =
    "#!/usr/bin/env bash\n"
    "# Builds warptutor in Gradescope's image, and fetches NVIDIA's compiler from PyPI.\n"
    "set -euo pipefail\n"
    "export DEBIAN_FRONTEND=noninteractive WARPTUTOR_CUDA=/opt/warptutor-cuda\n"
    "cd /autograder/source\n"
    "apt-get update\n"
    "apt-get install -y --no-install-recommends make\n"
    "tar xzf warptutor.tar.gz\n"
    "make -C warptutor setup\n"
    "make -C warptutor -j2 install PREFIX=/usr/local\n"
    "rm -rf warptutor\n";

/* Gradescope's results must carry a score, so a failure of ours writes none: the upload then shows
 * as an autograder error, and not as marked. It stops itself before Gradescope's 10 minutes. */
static const char RUN[] =
    "#!/usr/bin/env bash\n"
    "# Marks one upload. With no results.json, Gradescope reports an autograder error.\n"
    "set -u\n"
    "root=${AUTOGRADER_ROOT:-/autograder}\n"
    "export LC_ALL=C.UTF-8 PATH=$PATH:/usr/local/bin\n"
    "if [[ -d /opt/warptutor-cuda ]]; then export WARPTUTOR_CUDA=/opt/warptutor-cuda; fi\n"
    "marks=$(mktemp -d)\n"
    "trap 'rm -rf \"$marks\"' EXIT\n"
    "mkdir -p \"$root/results\"\n"
    "rm -f \"$root/results/results.json\"\n"
    "if [[ -f $root/source/overrides.csv ]]; then\n"
    "    assignment+=(--overrides \"$root/source/overrides.csv\")\n"
    "fi\n"
    "if ! timeout 560 warptutor grade \"$root/submission\" --out \"$marks\" --jobs 1 \\\n"
    "    --course \"$root/source/course\" \"${assignment[@]}\" \\\n"
    "    --gradescope \"$root/submission_metadata.json\"; then\n"
    "    echo 'NOT MARKED: warptutor failed or ran out of time. This is no verdict on the work.'\n"
    "    exit 1\n"
    "fi\n"
    "cp \"$marks/results.json\" \"$root/results/results.json\"\n";

static gboolean add_file(Zip *zip, const char *name, const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *data = file_read(path, MAX_FILE_BYTES, &length, error);
    if (data)
        zip_add(zip, name, data, (gssize)length, FALSE);
    return data != NULL;
}

/* Only the course's own files: its folder may also hold students' work and marks. */
static gboolean add_course(Zip *zip, const Course *course, GError **error)
{
    g_autoptr(GPtrArray) files = course_contents(course, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *name = g_build_filename("course", files->pdata[i], NULL);
        g_autofree char *path = g_build_filename(course->dir, files->pdata[i], NULL);
        if (!add_file(zip, name, path, error))
            return FALSE;
    }
    return files != NULL;
}

static gboolean add_sources(Zip *zip, GError **error)
{
    g_autofree char *program = program_path(), *bin = g_path_get_dirname(program);
    g_autofree char *beside = g_build_filename(bin, "source.tar.gz", NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return add_file(zip, "warptutor.tar.gz", beside, error);
    g_autofree char *data = program_data_dir(error);
    g_autofree char *installed = data ? g_build_filename(data, "source.tar.gz", NULL) : NULL;
    return installed && add_file(zip, "warptutor.tar.gz", installed, error);
}

static char *run_script(const char *assignment)
{
    g_autofree char *quoted = assignment ? g_shell_quote(assignment) : NULL;
    g_autofree char *setting = g_strdup_printf("set -u\nassignment=(%s%s)\n",
                                               quoted ? "--assignment " : "", quoted ? quoted : "");
    GString *script = g_string_new(RUN);
    g_string_replace(script, "set -u\n", setting, 1);
    return g_string_free(script, FALSE);
}

static gboolean add_overrides(Zip *zip, const Plan *plan, const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) overrides = overrides_new();
    for (; *paths; paths++)
        if (!overrides_read(overrides, *paths, plan, error))
            return FALSE;
    g_autoptr(GString) csv = g_string_new(OVERRIDES_HEADER);
    for (guint i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        csv_text(csv, override->student ? override->student : "*");
        csv_text(csv, override->target);
        csv_text(csv, override->value);
        csv_text(csv, override->note);
        csv_end_row(csv);
    }
    if (overrides->len > 0)
        zip_add(zip, "overrides.csv", csv->str, -1, FALSE);
    return TRUE;
}

gboolean gradescope_build(Course *course, const char *assignment, const char *const *overrides,
                          const char *out, GError **error)
{
    g_autoptr(Plan) plan = plan_new(course, assignment, error);
    g_autoptr(Zip) zip = zip_new();
    if (!plan || !add_overrides(zip, plan, overrides, error))
        return FALSE;
    g_autofree char *run = run_script(assignment);
    zip_add(zip, "setup.sh", SETUP, -1, TRUE);
    zip_add(zip, "run_autograder", run, -1, TRUE);
    return add_sources(zip, error) && add_course(zip, course, error) && zip_save(zip, out, error);
}

/* ---- Inside the container ---- */

/* The metadata repeats the results of every earlier submission. */
enum { MAX_METADATA_BYTES = 64 << 20 };

/* A user's own deadline differs from the assignment's if they have an extension. */
static const char *extension_among(const cJSON *users, const char *due)
{
    const cJSON *user = NULL;
    cJSON_ArrayForEach (user, users) {
        const char *own = json_string(json_member(user, "assignment"), "due_date");
        if (own && due && !g_str_equal(own, due))
            return own;
    }
    return NULL;
}

Roster *gradescope_roster(const char *metadata_path, char **due, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(metadata_path, MAX_METADATA_BYTES, &length, error);
    g_autoptr(cJSON) metadata = text ? json_parse(metadata_path, text, length, error) : NULL;
    if (!metadata)
        return NULL;
    g_autoptr(GPtrArray) ids = list_new();
    const cJSON *users = json_member(metadata, "users"), *user = NULL;
    cJSON_ArrayForEach (user, users) {
        static const char *const keys[] = { "email", "sid", "id" };
        for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
            const cJSON *id = json_member(user, keys[i]);
            if (cJSON_IsString(id))
                list_add(ids, "%s", id->valuestring);
            else if (cJSON_IsNumber(id))
                list_add(ids, "%.0f", id->valuedouble);
        }
    }
    g_ptr_array_add(ids, NULL);
    const char *name = json_string(cJSON_GetArrayItem(users, 0), "name");
    Roster *roster = roster_new();
    Person *person =
        roster_add(roster, ids->pdata[0], name ? name : "", (const char *const *)ids->pdata);
    *due = g_strdup(json_string(json_member(metadata, "assignment"), "due_date"));
    roster->has_status = TRUE;
    if (person) {
        person->submitted = g_strdup(json_string(metadata, "created_at"));
        person->due = g_strdup(extension_among(users, *due));
    }
    return roster;
}

/* A group gets one score. Where its members' rows are about the same thing, the first holds; for
 * the bank of late days, the lowest. */
static gboolean yields_to_teammate(const GPtrArray *overrides, guint index)
{
    const Override *own = overrides->pdata[index];
    for (guint i = 0; own->student && i < overrides->len; i++) {
        const Override *other = overrides->pdata[i];
        if (!other->student || g_str_equal(other->student, own->student) ||
            other->kind != own->kind || !g_str_equal(other->target, own->target))
            continue;
        const gboolean differs = own->kind == OVERRIDE_BANK && other->number != own->number;
        if (differs ? other->number < own->number : i < index)
            return TRUE;
    }
    return FALSE;
}

void gradescope_keep_own_overrides(GPtrArray *overrides, const Roster *roster)
{
    for (guint i = overrides->len; i-- > 0;) {
        const Override *override = overrides->pdata[i];
        const gboolean is_theirs =
            !override->student || (roster && roster_by_id(roster, override->student));
        const gboolean reassigns =
            override->kind == OVERRIDE_OWNER && !g_str_equal(override->value, "uploader");
        if (!is_theirs || reassigns || override->kind == OVERRIDE_USE)
            g_ptr_array_remove_index(overrides, i);
    }
    for (guint i = overrides->len; i-- > 0;)
        if (yields_to_teammate(overrides, i))
            g_ptr_array_remove_index(overrides, i);
}

void gradescope_take_upload(Download *download, const Roster *roster)
{
    Node *root = download->roots->pdata[0];
    g_ptr_array_set_size(download->uploads, 0);
    if (roster) {
        g_free(root->name);
        root->name = g_strdup(((const Person *)roster->people->pdata[0])->key);
    }
    uploads_take_whole(root, download->uploads);
}

static void add_output(cJSON *json, const char *text)
{
    g_autofree char *printable = text_printable(text);
    cJSON_AddStringToObject(json, "output", printable);
    cJSON_AddStringToObject(json, "output_format", "text");
}

/* An item that is held only for a file that was not marked keeps the points of what was. */
static gboolean counts(const ItemScore *scored)
{
    return !scored->held || scored->may_rise;
}

static cJSON *test_of(const Score *score, const Plan *plan, guint index)
{
    const Item *item = plan->items[index];
    const ItemScore *scored = &score->items[index];
    const double scale = plan->points > 0 ? plan->maximum / plan->points : 0;
    g_autofree char *name = g_strdup_printf("%s (%s)", item->title, item->id);
    g_autofree char *number = g_strdup_printf("%u", index + 1);
    cJSON *test = cJSON_CreateObject();
    cJSON_AddStringToObject(test, "name", name);
    cJSON_AddStringToObject(test, "number", number);
    if (counts(scored)) {
        cJSON_AddNumberToObject(test, "score", points_round(scored->points * scale));
        cJSON_AddNumberToObject(test, "max_score", points_round(item->points * scale));
    }
    const gboolean passed =
        !scored->held && points_round(scored->points) >= points_round(item->points);
    cJSON_AddStringToObject(test, "status", passed ? "passed" : "failed");
    g_autofree char *text = score_item_text(score, plan, index);
    add_output(test, counts(scored) ? text : "Not marked: see the message above.");
    cJSON_AddStringToObject(test, "visibility", item->assessed ? "after_published" : "visible");
    return test;
}

static gboolean waits_only_for_hand(const Record *record)
{
    guint written = 0;
    const cJSON *opened = NULL;
    cJSON_ArrayForEach (opened, record->cases)
        written += (guint)g_str_equal(json_text(opened, "kind"), CASE_WRITTEN);
    return written == record->reviews->len;
}

static char *message_of(const Score *score)
{
    const Record *record = score->record;
    GString *text = g_string_new(NULL);
    if (record->status == STATUS_GRADED)
        g_string_append_printf(text, "Marked for the student id %s.\n", record->student);
    else if (score->is_withheld)
        g_string_append(
            text, "NOT MARKED, for the reasons below. Upload the zip from `warptutor submit`. "
                  "Your id, from `warptutor init --student ID`, must be your Gradescope "
                  "email address.\n");
    else if (waits_only_for_hand(record))
        g_string_append(text,
                        "The score lacks the parts below, which your instructor marks by hand.\n");
    else
        g_string_append(
            text, "NEEDS REVIEW. The score may lack points for the items below. Put them right "
                  "and upload again, or ask your instructor to mark them.\n");
    const GPtrArray *remarks = record->status == STATUS_GRADED ? record->notes : record->reviews;
    for (guint i = 0; i < remarks->len; i++)
        g_string_append_printf(text, "- %s\n", (const char *)remarks->pdata[i]);
    g_autofree char *lateness = lateness_text(&score->lateness);
    return g_string_free(g_string_append(g_string_append(text, lateness), score->comments->str),
                         FALSE);
}

/* Gradescope has no status for review. A failed test shows in red beside the score. */
static cJSON *review_test(const char *message)
{
    cJSON *test = cJSON_CreateObject();
    cJSON_AddStringToObject(test, "name", "NEEDS REVIEW: the score is not your mark");
    cJSON_AddStringToObject(test, "number", "0");
    cJSON_AddStringToObject(test, "status", "failed");
    add_output(test, message);
    cJSON_AddStringToObject(test, "visibility", "visible");
    return test;
}

gboolean gradescope_write_results(const Score *score, const Plan *plan, const char *folder,
                                  GError **error)
{
    const Record *record = score->record;
    for (guint i = 0; i < score->n_items; i++)
        if (score->items[i].is_interrupted && score->items[i].held)
            return internal_error(error, "%s could not be checked, so there is no score: %s",
                                  plan->items[i]->id,
                                  (const char *)record->reviews->pdata[record->reviews->len - 1]);
    double earned = 0;
    g_autoptr(cJSON) results = cJSON_CreateObject();
    cJSON *tests = cJSON_CreateArray();
    g_autofree char *message = message_of(score);
    if (!waits_only_for_hand(record))
        cJSON_AddItemToArray(tests, review_test(message));
    for (guint i = 0; i < score->n_items && !score->is_withheld; i++) {
        cJSON_AddItemToArray(tests, test_of(score, plan, i));
        if (counts(&score->items[i]) && plan->points > 0)
            earned += score->items[i].points * plan->maximum / plan->points;
    }
    cJSON_AddNumberToObject(results, "score",
                            points_round(isnan(record->total)
                                             ? earned * (1 - score->lateness.percent / 100)
                                             : record->total));
    add_output(results, message);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(results, "extra_data"), "status",
                            status_name(record->status));
    cJSON_AddItemToObject(results, "tests", tests);
    g_autofree char *path = g_build_filename(folder, "results.json", NULL);
    return json_save(results, path, error);
}
