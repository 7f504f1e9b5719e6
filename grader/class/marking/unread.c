#include "grader/class/marking/unread.h"

#include "grader/lab/report/report_json.h"

#include <string.h>

enum { MOST_LISTED = 5 };

/* What a file that was not marked may be, from the least likely to be work to the most. */
typedef enum {
    ROLE_NONE,      /* not work, or marked already */
    ROLE_README,    /* matters if nothing at all was answered */
    ROLE_BACKUP,    /* matters to a lab with no kernel of the student's own */
    ROLE_OTHER_LAB, /* a kernel from outside the assignment, which is only worth a note */
    ROLE_DOCUMENT, /* matters to whatever is blank and, unless it is a report, to any lost points */
    ROLE_CODE,     /* matters to a lab whose kernel lacks any of its points */
} FileRole;

typedef struct {
    const Plan *plan;
    const Marker *marker;
    const GArray *kernels;
    ItemScore *scores;
    gboolean is_attempted;   /* any item is */
    gboolean lacks_a_kernel; /* any lab does */
    GPtrArray *reasons, *passed_over;
} UnreadCheck;

static guint64 text_hash(const UnreadCheck *check, const Node *file)
{
    g_autofree char *source = spool_get(check->marker->spool, file->blob);
    return likeness_of(source).text;
}

static gboolean is_accounted_for(const UnreadCheck *check, const Node *file)
{
    for (guint i = 0; check->kernels && i < check->kernels->len; i++) {
        const KernelFile *kernel = &g_array_index(check->kernels, KernelFile, i);
        if (kernel->file && g_ptr_array_find(kernel->read, file, NULL))
            return TRUE;
    }
    for (guint i = 0; i < check->marker->documents->len; i++)
        if (g_array_index(check->marker->documents, HandedDocument, i).file == file)
            return TRUE;
    if (!file->has_text)
        return FALSE;
    const guint64 text = text_hash(check, file);
    for (guint i = 0; check->kernels && i < check->kernels->len; i++) {
        const KernelFile *kernel = &g_array_index(check->kernels, KernelFile, i);
        for (guint n = 0; kernel->file && n < kernel->read->len; n++)
            if (text == text_hash(check, kernel->read->pdata[n]))
                return TRUE;
    }
    for (const char *const *id = check->plan->course->item_ids; *id; id++) {
        const PlanLab *lab = g_hash_table_lookup(check->plan->labs, *id);
        if (lab && plan_lab_provides(lab, text))
            return TRUE;
    }
    return FALSE;
}

/* Whether the file lies in a copy of the course, and not beside the student's answers there. */
static gboolean is_in_course_copy(const Node *file)
{
    for (const Node *folder = file->parent; folder; folder = folder->parent) {
        gboolean has_course = FALSE, has_answers = FALSE;
        for (guint i = 0; i < folder->children->len; i++) {
            const Node *child = folder->children->pdata[i];
            has_course |= g_str_equal(child->name, "course.json");
            has_answers |= child->kind == NODE_ANSWERS;
        }
        if (has_answers && (folder == file->parent || !has_course))
            return FALSE;
        if (has_course || folder->is_archive || folder->lms_name)
            return has_course;
    }
    return FALSE;
}

/* Code in a file whose name does not show it, such as final.txt. */
static gboolean holds_kernel(const UnreadCheck *check, const Node *file)
{
    g_autofree char *text = file->has_text ? spool_get(check->marker->spool, file->blob) : NULL;
    return text && strstr(text, "__global__");
}

static FileRole role_of(const UnreadCheck *check, const Node *file)
{
    const NameKind kind = file->meaning.kind;
    const char *lab = file->meaning.lab;
    if (file->problem || (file->kind != NODE_OTHER && file->kind != NODE_KERNEL) ||
        kind == NAME_NOT_WORK || is_accounted_for(check, file))
        return ROLE_NONE;
    if (lab && !g_strv_contains(check->plan->assignment->item_ids, lab))
        return kind == NAME_KERNEL && check->lacks_a_kernel ? ROLE_OTHER_LAB : ROLE_NONE;
    if (kind == NAME_BACKUP || (kind == NAME_README && holds_kernel(check, file)))
        return ROLE_BACKUP;
    const gboolean is_code = kind == NAME_KERNEL || kind == NAME_HEADER || kind == NAME_UNREAD ||
                             holds_kernel(check, file);
    if (is_in_course_copy(file))
        return is_code ? ROLE_BACKUP : ROLE_NONE;
    return is_code ? ROLE_CODE : kind == NAME_README ? ROLE_README : ROLE_DOCUMENT;
}

static gboolean name_has_any(const char *name, const char *const *words)
{
    while (*words && !name_has_id(name, *words))
        words++;
    return *words != NULL;
}

/* Whether a document's name says that it describes the work, rather than adding to it. */
static gboolean is_report(const Node *file)
{
    static const char *const describes[] = { "report",     "writeup", "write-up", "notes",
                                             "plot",       "plots",   "chart",    "figure",
                                             "screenshot", "results", "timings",  "output",
                                             "log",        NULL };
    static const char *const adds[] = { "answer",     "answers",     "solution",  "solutions",
                                        "correction", "corrections", "corrected", "fix",
                                        "fixed",      NULL };
    return name_has_any(node_own_name(file), describes) && !name_has_any(node_own_name(file), adds);
}

/* Whether the file could raise the item's mark. */
static gboolean matters(const UnreadCheck *check, const Node *file, FileRole role, guint index)
{
    const Item *item = check->plan->items[index];
    const ItemScore *score = &check->scores[index];
    const GPtrArray *overrides = check->marker->submission->overrides;
    if ((file->meaning.lab && !g_str_equal(file->meaning.lab, item->id)) ||
        overrides_find(overrides, OVERRIDE_POINTS, item->id, NULL))
        return FALSE;
    const gboolean is_open = item->lab &&
                             !overrides_find(overrides, OVERRIDE_FILE, item->id, NULL) &&
                             !overrides_find(overrides, OVERRIDE_POINTS, item->id, KERNEL_PART);
    const gboolean lacks_kernel = is_open && !score->has_own_kernel && !score->failed;
    /* Gradescope shows the reasons at once, so they must not tell whether an assessed answer is
     * right. */
    const gboolean may_lack_points = (item->assessed && !check->marker->reveals) ||
                                     points_round(score->points) < points_round(item->points);
    switch (role) {
    case ROLE_README:
        return !check->is_attempted;
    case ROLE_BACKUP:
        return lacks_kernel;
    case ROLE_DOCUMENT:
        return lacks_kernel || score->has_blank || (may_lack_points && !is_report(file));
    default:
        return is_open && !score->has_full_kernel;
    }
}

static const char *why_unread(const Node *file, FileRole role)
{
    if (file->form)
        return file->form;
    if (file->meaning.kind == NAME_BACKUP)
        return "a backup or a hidden file";
    if (file->meaning.kind == NAME_HEADER)
        return "a header that no marked kernel includes";
    if (file->kind == NODE_KERNEL)
        return file->meaning.lab ? "not the file that was marked" : "named after no lab";
    return role == ROLE_CODE ? "not a .cu file" : "not a file that warptutor reads";
}

/* Lets the instructor see a file that was passed over, and have it marked with one key. */
static void offer_as_kernel(const UnreadCheck *check, cJSON *opened, const Node *file)
{
    g_autofree char *path = node_path(file),
                    *text = g_strconcat("mark ", node_own_name(file), NULL);
    g_autofree char *source = spool_get(check->marker->spool, file->blob);
    json_add_text(case_add_choice(opened, text, path), "source", source);
}

static void check_file(UnreadCheck *check, const Node *file, FileRole role)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; role != ROLE_NONE && i < check->plan->n_items; i++) {
        if (matters(check, file, role, i)) {
            check->scores[i].may_rise |= !check->scores[i].held;
            check->scores[i].held = TRUE;
            g_ptr_array_add(ids, (gpointer)check->plan->items[i]->id);
        }
    }
    if (ids->len == 0 && role < ROLE_OTHER_LAB)
        return;
    g_autofree char *path = node_path(file), *items = list_join(ids, ", ", MOST_LISTED);
    for (guint i = 0; i < ids->len && check->reasons->len < MOST_LISTED; i++) {
        g_autofree char *reason =
            g_strdup_printf("%s is %s, and may be meant for this", path, why_unread(file, role));
        cJSON *opened = record_open_case(check->marker->record, ids->pdata[i], CASE_ITEM, reason);
        if (file->kind == NODE_KERNEL && role == ROLE_CODE)
            offer_as_kernel(check, opened, file);
    }
    if (ids->len > 0)
        list_add(check->reasons, "%s is %s, and may be meant for %s", path, why_unread(file, role),
                 items);
    else
        list_add(check->passed_over, "%s", path);
}

void unread_files_check(const Plan *plan, const Marker *marker, const GArray *kernels,
                        ItemScore *scores)
{
    g_autoptr(GPtrArray) reasons = list_new();
    g_autoptr(GPtrArray) passed_over = list_new();
    UnreadCheck check = { plan, marker, kernels, scores, FALSE, FALSE, reasons, passed_over };
    for (guint i = 0; i < plan->n_items; i++) {
        check.is_attempted |= scores[i].attempted;
        check.lacks_a_kernel |= plan->items[i]->lab && !scores[i].has_own_kernel;
    }
    const GPtrArray *files = marker->submission->files,
                    *superseded = marker->submission->superseded;
    for (guint i = 0; i < files->len; i++)
        check_file(&check, files->pdata[i], role_of(&check, files->pdata[i]));
    for (guint i = 0; i < superseded->len; i++)
        if (role_of(&check, superseded->pdata[i]) == ROLE_CODE)
            check_file(&check, superseded->pdata[i], ROLE_BACKUP);

    for (guint i = 0; i < MIN(reasons->len, MOST_LISTED); i++)
        list_add(marker->record->reviews, "%s", (const char *)reasons->pdata[i]);
    if (reasons->len > MOST_LISTED)
        list_add(marker->record->reviews, "%u more files were not marked",
                 reasons->len - MOST_LISTED);
    g_autofree char *listed = list_join(passed_over, ", ", MOST_LISTED);
    if (passed_over->len > 0)
        list_add(marker->record->notes, "not marked: %s", listed);
}
