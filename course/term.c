#include "course/term.h"

#include "course/course.h"

#include <math.h>
#include <string.h>

enum { MAX_GROUPS = 100, MAX_FOLDERS = 100, MAX_WEEKS = 104, MAX_DAYS = 366 };

GDateTime *term_time(const char *text, GDateTime *like, gboolean is_deadline)
{
    g_autoptr(GTimeZone) zone =
        like ? g_time_zone_ref(g_date_time_get_timezone(like)) : g_time_zone_new_local();
    static const char pattern[] =
        "^\\s*(\\d{4}-\\d\\d-\\d\\d)(?:[T ]+(\\d?\\d):(\\d\\d)(:\\d\\d(?:\\.\\d+)?)?)?"
        " *(Z|[+-]\\d\\d(?::?\\d\\d)?)?\\s*$";
    g_autofree char *upper = g_strdelimit(g_ascii_strup(text, -1), "/", '-');
    g_auto(GStrv) split = g_regex_split_simple(pattern, upper, G_REGEX_RAW, 0);
    const guint count = g_strv_length(split);
    if (count < 3)
        return g_date_time_new_from_iso8601(text, zone);
    const char *parts[6] = { "", "", "", "", "", "" };
    for (guint i = 1; i < MIN(count, G_N_ELEMENTS(parts)); i++)
        parts[i] = split[i];
    const char *last_second = is_deadline ? ":59" : ":00";
    g_autofree char *clock = *parts[2]
                                 ? g_strconcat(parts[2][1] ? "" : "0", parts[2], ":", parts[3],
                                               *parts[4] ? parts[4] : last_second, NULL)
                                 : g_strdup(is_deadline ? "23:59:59" : "00:00:00");
    g_autofree char *whole = g_strconcat(parts[1], "T", clock, parts[5], NULL);
    return g_date_time_new_from_iso8601(whole, zone);
}

GDateTime *term_week(const TermSettings *term, guint week)
{
    g_autoptr(GDateTime) start = term->start ? term_time(term->start, NULL, FALSE) : NULL;
    return start ? g_date_time_add_weeks(start, (gint)MIN(week, MAX_WEEKS + 1) - 1) : NULL;
}

static guint member_count(const Field *object, const char *key, guint most)
{
    const Field field = field_member(object, key);
    const double count = member_number(object, key, 0, 0, most);
    if (count != floor(count))
        field_fail(&field, "must be a whole number");
    return (guint)count;
}

static LatePolicy read_policy(const Field *late, LatePolicy policy)
{
    policy.percent_per_day = member_number(late, "percent_per_day", policy.percent_per_day, 0, 100);
    policy.most_percent = member_number(late, "most_percent", policy.most_percent, 0, 100);
    const double minutes = member_number(late, "grace_minutes", (double)policy.grace_seconds / 60,
                                         0, MAX_DAYS * 24 * 60);
    policy.grace_seconds = llround(minutes * 60);
    return policy;
}

void term_read_calendar(TermSettings *term, const Field *root)
{
    const Field late = field_member(root, "late"), start = field_member(root, "start");
    field_object(&late, "percent_per_day most_percent grace_minutes bank_days");
    term->bank_days = member_count(&late, "bank_days", MAX_DAYS);
    term->late =
        read_policy(&late, (LatePolicy){ .most_percent = 100, .uses_bank = term->bank_days > 0 });
    term->start = start.json ? field_as_text(&start) : NULL;
    g_autoptr(GDateTime) time = term_week(term, 1);
    if (term->start && !time)
        field_fail(&start, "must be the first day of week 1, such as 2027-01-11");
}

LatePolicy term_read_late(const TermSettings *term, const Field *assignment)
{
    const Field late = field_member(assignment, "late");
    field_object(&late, "percent_per_day most_percent grace_minutes bank");
    LatePolicy policy = read_policy(&late, term->late);
    policy.uses_bank &= member_flag(&late, "bank", TRUE);
    return policy;
}

gint64 term_read_release(const TermSettings *term, const Field *field)
{
    const gboolean is_week = cJSON_IsNumber(field->json);
    g_autoptr(GDateTime) time = is_week
                                    ? term_week(term, (guint)field_as_number(field, 1, MAX_WEEKS))
                                    : term_time(field_as_text(field), NULL, FALSE);
    if (!time)
        field_fail(field, "%s",
                   is_week
                       ? "a week's number needs the course's \"start\", such as 2027-01-11"
                       : "must be a week's number without quotes, or a date such as 2027-02-01");
    return time ? g_date_time_to_unix(time) : 0;
}

static GradebookGroup read_group(const TermSettings *term, const Course *course, const Field *entry)
{
    field_object(entry, "id title weight assignments drop");
    const Field list = field_member(entry, "assignments"), drop = field_member(entry, "drop");
    GradebookGroup group = { .id = member_id(entry, "id") };
    guint count = 0;
    group.title = member_text(entry, "title", group.id);
    group.weight = member_number(entry, "weight", NAN, 0, 1e6);
    group.assignment_ids = field_as_ids(&list, 1, MAX_GROUPS, &count);
    group.n_dropped = member_count(entry, "drop", MAX_GROUPS);
    if (group.n_dropped >= count)
        field_fail(&drop, "would leave none of the group's marks");
    FIELD_EACH (name, &list) {
        const char *id = group.assignment_ids[name.index];
        g_autoptr(GError) error = NULL;
        course_assignment(course, id, &error);
        field_blame(&name, error);
        for (guint i = 0; i < term->n_groups; i++)
            if (g_strv_contains(term->groups[i].assignment_ids, id))
                field_fail(&name, "\"%s\" is already in the group %s", id, term->groups[i].id);
    }
    for (guint i = 0; i < term->n_groups; i++)
        if (g_str_equal(term->groups[i].id, group.id))
            field_fail(entry, "another group has this id");
    return group;
}

void term_read_records(TermSettings *term, const Course *course, const Field *root)
{
    const Field list = field_member(root, "gradebook");
    GradebookGroup *groups = FIELD_NEW(root, GradebookGroup, field_array(&list, 0, MAX_GROUPS));
    term->groups = groups;
    FIELD_EACH (entry, &list) {
        groups[entry.index] = read_group(term, course, &entry);
        term->n_groups++;
    }
    const Field earlier = field_member(root, "earlier_terms");
    const char **folders = FIELD_NEW(root, const char *, field_array(&earlier, 0, MAX_FOLDERS) + 1);
    FIELD_EACH (entry, &earlier)
        folders[entry.index] =
            arena_own(&root->reader->memory,
                      g_canonicalize_filename(field_as_text(&entry), course->dir), g_free);
    term->earlier_folders = folders;
}
