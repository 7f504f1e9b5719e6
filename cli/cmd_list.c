/* warptutor list: the course's exercises and labs, and how far the learner has got. */
#include "cli/commands.h"

#include "grader/study/standing.h"

#include <string.h>

static const struct {
    const char *name, *words;
} kernel_states[] = {
    [KERNEL_NONE] = { "none", "" },           [KERNEL_NOT_RUN] = { "not_run", ", in hand" },
    [KERNEL_FAILS] = { "fails", ", fails" },  [KERNEL_RIGHT] = { "goal_missed", ", goal missed" },
    [KERNEL_PASSES] = { "pass", ", passes" },
};

static cJSON *item_json(const Standing *standing)
{
    const Item *item = standing->item;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", item->id);
    cJSON_AddStringToObject(json, "title", item->title);
    cJSON_AddStringToObject(json, "unit", item->unit->id);
    cJSON_AddStringToObject(json, "kind", item->lab ? "lab" : "exercise");
    if (item_is_puzzle(item))
        cJSON_AddTrueToObject(json, "puzzle");
    cJSON_AddNumberToObject(json, "points", item->points);
    cJSON_AddBoolToObject(json, "assessed", item->assessed);
    cJSON_AddItemToObject(json, "parts",
                          cJSON_CreateStringArray(item->part_ids, (int)item->n_parts));
    cJSON_AddStringToObject(json, "status",
                            standing->done      ? "done"
                            : standing->started ? "started"
                                                : "new");
    cJSON_AddNumberToObject(json, "answered", standing->answered);
    if (!item->assessed)
        cJSON_AddNumberToObject(json, "correct", standing->settled);
    cJSON_AddNumberToObject(json, "changed", standing->changed);
    if (item->lab)
        cJSON_AddStringToObject(json, "kernel", kernel_states[standing->kernel].name);
    if (standing->medal)
        cJSON_AddStringToObject(json, "medal", standing->medal);
    return json;
}

static void print_item(const Standing *standing, int id_width)
{
    const Item *item = standing->item;
    cli_print_styled(standing->done ? INK_GOOD : INK_WARN, "  [%c] ",
                     standing->done      ? 'x'
                     : standing->started ? '.'
                                         : ' ');
    cli_print("%-*s ", id_width, item->id);
    if (item->n_parts)
        cli_print("%2u/%-2u  %s", standing->settled, item->n_parts, item->title);
    else
        cli_print("%5s  %s", "", item->title);
    if (item->lab)
        cli_print_styled(INK_FAINT, " (%s%s)", item_kind(item),
                         kernel_states[standing->kernel].words);
    if (item->assessed)
        cli_print_styled(INK_FAINT, " (assessed)");
    if (standing->medal)
        cli_print_styled(INK_GOOD, " (%s medal)", standing->medal);
    if (standing->changed)
        cli_print_styled(INK_WARN, " (changed: answer again)");
    cli_print("\n");
}

typedef struct {
    Study *study;
    cJSON *units; /* NULL when printing text */
    int id_width;
    guint done;
    const char *next;
} Listing;

static cJSON *begin_unit(const Listing *listing, const CourseUnit *unit)
{
    if (!listing->units) {
        cli_print_styled(INK_BOLD, "\n%s: %s\n", unit->id, unit->title);
        return NULL;
    }
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToArray(listing->units, json);
    cJSON_AddStringToObject(json, "id", unit->id);
    cJSON_AddStringToObject(json, "title", unit->title);
    return cJSON_AddArrayToObject(json, "items");
}

/* The whole course is listed as the map shows it, and a part of it unit by unit. */
static gboolean list_items(Listing *listing, const Assignment *chosen, GError **error)
{
    Course *course = study_course(listing->study);
    const gboolean is_whole = chosen->n_items == course->n_items;
    const CourseUnit *unit = NULL;
    cJSON *items = NULL;
    for (guint i = 0; i < chosen->n_items; i++) {
        const Item *item =
            course_item(course, is_whole ? course->map[i].id : chosen->item_ids[i], error);
        if (!item)
            return FALSE;
        const CourseUnit *heading = is_whole ? course->map[i].section : item->unit;
        if (heading != unit)
            items = begin_unit(listing, unit = heading);
        const Standing standing = standing_of(listing->study, item->id);
        if (items)
            cJSON_AddItemToArray(items, item_json(&standing));
        else
            print_item(&standing, listing->id_width);
        listing->done += standing.done;
        if (!standing.done && !listing->next)
            listing->next = item->id;
    }
    return TRUE;
}

static gboolean list_as_json(Listing *listing, const Assignment *chosen, GError **error)
{
    const Course *course = study_course(listing->study);
    const char *student = workspace_student(study_workspace(listing->study));
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "course", course->id);
    cJSON_AddStringToObject(json, "title", course->title);
    cJSON_AddItemToObject(json, "student",
                          student ? cJSON_CreateString(student) : cJSON_CreateNull());
    cJSON_AddNumberToObject(json, "variant", study_variant(listing->study));
    listing->units = cJSON_AddArrayToObject(json, "units");
    if (!list_items(listing, chosen, error))
        return FALSE;
    cli_print_json(json);
    return TRUE;
}

static gboolean list_as_text(Listing *listing, const Assignment *chosen, GError **error)
{
    const Course *course = study_course(listing->study);
    const char *student = workspace_student(study_workspace(listing->study));
    for (const char *const *id = chosen->item_ids; *id; id++)
        listing->id_width = MAX(listing->id_width, (int)strlen(*id));
    cli_print("%s%s%s\n", course->title, student ? ", for " : "", student ? student : "");
    if (!list_items(listing, chosen, error))
        return FALSE;
    cli_print("\n%u of %u done.", listing->done, chosen->n_items);
    if (listing->next)
        cli_print(" Next: warptutor show %s --lesson", listing->next);
    cli_print("\n");
    for (guint i = 0; i < course->n_assignments; i++) {
        const Assignment *assignment = &course->assignments[i];
        cli_print("Assignment %s: %s%s%s\n", assignment->id, assignment->title,
                  assignment->due ? ", due " : "", assignment->due ? assignment->due : "");
    }
    return TRUE;
}

ExitStatus cmd_list(int argc, char **argv)
{
    const CliUsage usage = {
        "[UNIT | ASSIGNMENT]",
        "List the exercises and labs, with your progress.",
        "[x] is done and [.] begun. The count is of parts that are right, or,\n"
        "where the work is assessed, of parts that have an answer.\n",
        NULL,
        0,
        1
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    g_autoptr(Session) session = session_open(args.course_dir, &error);
    const Assignment *chosen =
        session ? course_assignment(session->course, args.arguments[0], &error) : NULL;
    if (!chosen)
        return cli_fail(error);
    g_autoptr(Study) study = study_new(session);
    Listing listing = { .study = study };
    const gboolean done = (args.json ? list_as_json : list_as_text)(&listing, chosen, &error);
    return done ? EXIT_DONE : cli_fail(error);
}
