#include "grader/class/term/standings.h"

#include "base/error.h"
#include "base/list.h"
#include "grader/class/term/bank.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 10 };

static void student_free(gpointer data)
{
    TermStudent *student = data;
    g_ptr_array_unref(student->ids);
    g_free(student->cells);
    g_free(student->groups);
    g_free(student->skills);
    g_free(student);
}

static void group_clear(gpointer group)
{
    g_array_unref(((TermGroup *)group)->members);
}

void standings_free(Standings *standings)
{
    if (!standings)
        return;
    g_ptr_array_unref(standings->assignments);
    g_array_unref(standings->groups);
    g_ptr_array_unref(standings->skills);
    g_ptr_array_unref(standings->students);
    g_ptr_array_unref(standings->remarks);
    g_free(standings);
}

static const Results *results_at(const Standings *standings, guint index)
{
    return ((const AssignmentMarks *)standings->assignments->pdata[index])->results;
}

const char *standings_assignment_id(const Standings *standings, guint index)
{
    return results_text(results_at(standings, index), "assignment");
}

const char *standings_status(const Standings *standings, const TermStudent *student)
{
    for (guint i = 0; isnan(student->total) && i < standings->assignments->len; i++)
        if (student->cells[i].state == CELL_REVIEW)
            return "review";
    return isnan(student->total) ? "excused" : "graded";
}

/* ---- Which assignments count, and for how much ---- */

static TermGroup *add_group(Standings *standings, const char *title, double weight, guint n_dropped)
{
    const TermGroup group = { title, weight, n_dropped, g_array_new(FALSE, FALSE, sizeof(guint)) };
    g_array_append_val(standings->groups, group);
    return &g_array_index(standings->groups, TermGroup, standings->groups->len - 1);
}

static void add_member(Standings *standings, TermGroup *group, const AssignmentMarks *marks)
{
    g_array_append_val(group->members, standings->assignments->len);
    g_ptr_array_add(standings->assignments, (gpointer)marks);
}

static void add_named_groups(Standings *standings, const GPtrArray *marks)
{
    const Course *course = standings->course;
    g_autoptr(GPtrArray) ungraded = g_ptr_array_new();
    for (guint i = 0; i < course->term.n_groups; i++) {
        const GradebookGroup *named = &course->term.groups[i];
        TermGroup *group = add_group(standings, named->title, named->weight, named->n_dropped);
        for (const char *const *id = named->assignment_ids; *id; id++) {
            const AssignmentMarks *found = marks_list_find(marks, course->id, *id, &(guint){ 0 });
            if (found)
                add_member(standings, group, found);
            else
                g_ptr_array_add(ungraded, (gpointer)*id);
        }
    }
    g_autofree char *listed = list_join(ungraded, ", ", G_MAXUINT);
    if (ungraded->len > 0)
        list_add(standings->remarks, "These are the marks so far. None were found for: %s.",
                 listed);
}

static gboolean choose_assignments(Standings *standings, const GPtrArray *marks, GError **error)
{
    const Course *course = standings->course;
    add_named_groups(standings, marks);
    for (guint i = 0; i < marks->len; i++) {
        const AssignmentMarks *one = marks->pdata[i];
        const char *id = results_text(one->results, "assignment");
        guint count = 0;
        marks_list_find(marks, course->id, id, &count);
        if (!g_str_equal(results_text(one->results, "course"), course->id))
            list_add(standings->remarks, "%s is left out, as it is for another course.",
                     one->folder);
        else if (count > 1)
            return input_error(error, "%s and another folder both hold marks for %s; name only one",
                               one->folder, id);
        else if (course->term.n_groups == 0)
            add_member(standings,
                       add_group(standings, id, json_number(one->results->run, "max", 0), 0), one);
        else if (!g_ptr_array_find(standings->assignments, one, NULL))
            list_add(standings->remarks, "%s is left out, as no group of the gradebook has %s.",
                     one->folder, id);
    }
    return standings->assignments->len > 0 ||
           input_error(error,
                       "none of these marks is for the gradebook of the course %s; "
                       "add --course DIR if they are another's",
                       course->id);
}

/* ---- The students ---- */

static TermStudent *add_student(Standings *standings, const Record *record)
{
    TermStudent *student = g_new0(TermStudent, 1);
    student->student = record->student;
    student->name = record->name;
    student->ids = g_ptr_array_new();
    g_ptr_array_add(standings->students, student);
    return student;
}

static int compare_students(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TermStudent *const *)a)->student, (*(TermStudent *const *)b)->student);
}

/* Records that have an id in common are one student's. */
static void gather_students(Standings *standings)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < standings->assignments->len; i++) {
        const GPtrArray *records = results_at(standings, i)->records;
        for (guint r = 0; r < records->len; r++) {
            const Record *record = records->pdata[r];
            TermStudent *student = NULL;
            for (guint n = 0; !student && n < record->ids->len; n++)
                student = g_hash_table_lookup(by_id, record->ids->pdata[n]);
            student = student ? student : add_student(standings, record);
            student->name = *student->name ? student->name : record->name;
            for (guint n = 0; n < record->ids->len; n++) {
                if (g_hash_table_contains(by_id, record->ids->pdata[n]))
                    continue;
                g_hash_table_insert(by_id, record->ids->pdata[n], student);
                g_ptr_array_add(student->ids, record->ids->pdata[n]);
            }
        }
    }
    g_ptr_array_sort(standings->students, compare_students);
}

static TermCell cell_of(const AssignmentMarks *marks, const TermStudent *student)
{
    gboolean is_doubled = FALSE;
    const Record *record = marks_record_of(marks, student->ids, &is_doubled);
    const double maximum = json_number(marks->results->run, "max", 0);
    if (record && record->excused)
        return (TermCell){ CELL_EXCUSED, record, .percent = NAN };
    if (is_doubled || (record && record->status == STATUS_REVIEW))
        return (TermCell){ CELL_REVIEW, record, .percent = NAN };
    if (!record || record->status == STATUS_MISSING)
        return (TermCell){ CELL_MISSING, record, .percent = 0 };
    return (TermCell){ CELL_MARKED, record,
                       .percent = maximum > 0 ? 100 * points_round(record->total) / maximum : NAN };
}

/* The mean of the marks that are left once the lowest are dropped. One is always left. */
static double group_mark(const TermGroup *group, TermCell *cells)
{
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (guint i = 0; i < group->members->len; i++) {
        TermCell *cell = &cells[g_array_index(group->members, guint, i)];
        if (cell->state == CELL_REVIEW)
            return NAN;
        if (!isnan(cell->percent))
            g_ptr_array_add(counted, cell);
    }
    for (guint dropped = 0; dropped < group->n_dropped && counted->len > 1; dropped++) {
        TermCell *lowest = counted->pdata[0];
        for (guint i = 1; i < counted->len; i++)
            if (((TermCell *)counted->pdata[i])->percent < lowest->percent)
                lowest = counted->pdata[i];
        lowest->is_dropped = TRUE;
        g_ptr_array_remove(counted, lowest);
    }
    double sum = 0;
    for (guint i = 0; i < counted->len; i++)
        sum += ((TermCell *)counted->pdata[i])->percent;
    return counted->len ? sum / counted->len : NAN;
}

static void weigh_marks(const Standings *standings, TermStudent *student)
{
    double sum = 0, weights = 0;
    student->groups = g_new0(double, standings->groups->len);
    for (guint i = 0; i < standings->groups->len; i++) {
        const TermGroup *group = &g_array_index(standings->groups, TermGroup, i);
        student->groups[i] = group_mark(group, student->cells);
        for (guint n = 0; group->weight > 0 && n < group->members->len; n++)
            if (student->cells[g_array_index(group->members, guint, n)].state == CELL_REVIEW)
                sum = NAN;
        if (isnan(student->groups[i]))
            continue;
        sum += group->weight * student->groups[i];
        weights += group->weight;
    }
    student->total = weights > 0 ? sum / weights : NAN;
}

/* ---- Skills ---- */

/* An item of an assignment that tests a skill. */
typedef struct {
    guint assignment, item, skill;
    double points;
} SkillUse;

static GArray *list_skill_uses(Standings *standings)
{
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(SkillUse));
    for (guint i = 0; i < standings->assignments->len; i++) {
        SkillUse use = { .assignment = i };
        const cJSON *json = NULL;
        cJSON_ArrayForEach (json, json_member(results_at(standings, i)->run, "items")) {
            const Item *item = course_item(standings->course, json_text(json, "id"), NULL);
            use.points = json_number(json, "points", 0);
            for (const char *const *skill = item ? item->skills : NULL; skill && *skill; skill++) {
                if (!g_ptr_array_find_with_equal_func(standings->skills, *skill, g_str_equal,
                                                      &use.skill)) {
                    use.skill = standings->skills->len;
                    g_ptr_array_add(standings->skills, (gpointer)*skill);
                }
                g_array_append_val(uses, use);
            }
            use.item++;
        }
    }
    return uses;
}

/* A skill is judged on the work that was marked, before any penalty, and dropped marks count. */
static void judge_skills(const Standings *standings, const GArray *uses, TermStudent *student)
{
    g_autofree double *possible = g_new0(double, standings->skills->len + 1);
    student->skills = g_new0(double, standings->skills->len + 1);
    for (guint i = 0; i < uses->len; i++) {
        const SkillUse *use = &g_array_index(uses, SkillUse, i);
        const Record *record = student->cells[use->assignment].record;
        if (!record || record->status != STATUS_GRADED || record->excused ||
            isnan(record->points[use->item]))
            continue;
        student->skills[use->skill] += record->points[use->item];
        possible[use->skill] += use->points;
    }
    for (guint i = 0; i < standings->skills->len; i++)
        student->skills[i] = possible[i] > 0 ? 100 * student->skills[i] / possible[i] : NAN;
}

/* ---- The bank of late days ---- */

/* An earlier assignment may have been regraded since this one took days from the bank. */
static void check_bank(Standings *standings, const GPtrArray *marks, guint index)
{
    const char *id = standings_assignment_id(standings, index);
    const Assignment *assignment = course_assignment(standings->course, id, NULL);
    if (!assignment || !assignment->late.uses_bank)
        return;
    g_autoptr(LateBank) bank = late_bank_new(standings->course, assignment, marks);
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    for (guint i = 0; i < standings->students->len; i++) {
        TermStudent *student = standings->students->pdata[i];
        TermCell *cell = &student->cells[index];
        if (cell->state != CELL_MARKED || !cell->record->late || !isnan(cell->record->bank_set) ||
            cell->record->is_total_set)
            continue;
        g_autofree char *why = NULL;
        const double left = late_bank_days_left(bank, student->ids, &why);
        if (!why && MIN(left, cell->record->days_late) != cell->record->bank_spent &&
            left != cell->record->bank_before) {
            *cell = (TermCell){ CELL_REVIEW, cell->record, .percent = NAN };
            g_ptr_array_add(stale, (gpointer)student->student);
        }
    }
    g_autofree char *listed = list_join(stale, ", ", MOST_LISTED);
    if (stale->len > 0)
        list_add(standings->remarks,
                 "Grade %s again. The late days that were left have changed since, for: %s.", id,
                 listed);
}

static void judge_students(Standings *standings, const GPtrArray *marks)
{
    for (guint i = 0; i < standings->students->len; i++) {
        TermStudent *student = standings->students->pdata[i];
        student->cells = g_new0(TermCell, standings->assignments->len);
        for (guint n = 0; n < standings->assignments->len; n++)
            student->cells[n] = cell_of(standings->assignments->pdata[n], student);
    }
    for (guint n = 0; n < standings->assignments->len; n++)
        check_bank(standings, marks, n);
    g_autoptr(GArray) uses = list_skill_uses(standings);
    g_autoptr(LateBank) bank = late_bank_new(standings->course, NULL, marks);
    for (guint i = 0; i < standings->students->len; i++) {
        TermStudent *student = standings->students->pdata[i];
        g_autofree char *why = NULL;
        weigh_marks(standings, student);
        judge_skills(standings, uses, student);
        student->bank_left =
            standings->course->term.bank_days ? late_bank_days_left(bank, student->ids, &why) : NAN;
    }
}

/* Without a roster, one student may have used two ids, and would then seem to have missed work. */
static void remark_on_absences(Standings *standings)
{
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; i < standings->students->len; i++) {
        const TermStudent *student = standings->students->pdata[i];
        gboolean is_absent = FALSE;
        for (guint n = 0; n < standings->assignments->len; n++)
            is_absent |= student->cells[n].state == CELL_MISSING && !student->cells[n].record;
        if (is_absent)
            g_ptr_array_add(absent, (gpointer)student->student);
    }
    g_autofree char *listed = list_join(absent, ", ", MOST_LISTED);
    if (absent->len > 0)
        list_add(
            standings->remarks,
            "Some assignment's marks do not list these students, so it counts as missing. Check "
            "that they did not use another id: %s.",
            listed);
}

static void remark_on_reviews(Standings *standings)
{
    for (guint n = 0; n < standings->assignments->len; n++) {
        const AssignmentMarks *marks = standings->assignments->pdata[n];
        const guint count = results_summary(marks->results).count[STATUS_REVIEW];
        if (count > 0)
            list_add(standings->remarks,
                     "Students for review in %s have no total yet (%u). Run `warptutor review %s`.",
                     standings_assignment_id(standings, n), count, marks->folder);
    }
}

Standings *standings_new(Course *course, const GPtrArray *marks, GError **error)
{
    g_autoptr(Standings) standings = g_new(Standings, 1);
    *standings = (Standings){ course,
                              g_ptr_array_new(),
                              g_array_new(FALSE, FALSE, sizeof(TermGroup)),
                              g_ptr_array_new(),
                              g_ptr_array_new_with_free_func(student_free),
                              list_new() };
    g_array_set_clear_func(standings->groups, group_clear);
    if (!choose_assignments(standings, marks, error))
        return NULL;
    gather_students(standings);
    judge_students(standings, marks);
    remark_on_reviews(standings);
    remark_on_absences(standings);
    return g_steal_pointer(&standings);
}
