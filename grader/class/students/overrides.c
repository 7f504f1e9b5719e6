#include "grader/class/students/overrides.h"

#include "course/question.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <string.h>

static const struct {
    const char *word;
    OverrideKind kind;
} keywords[] = {
    { "total", OVERRIDE_TOTAL },     { "adjust", OVERRIDE_ADJUST }, { "late", OVERRIDE_LATE },
    { "excused", OVERRIDE_EXCUSED }, { "owner", OVERRIDE_OWNER },   { "use", OVERRIDE_USE },
    { "ignore", OVERRIDE_IGNORE },
};

typedef struct {
    const Plan *plan;
    const Table *table;
    const Row *row;
    int student, item, value, note;
    double maximum; /* of the row's item or part */
} OverrideReader;

static void override_free(gpointer data)
{
    Override *override = data;
    g_free(override->student);
    g_free(override->value);
    g_free(override->note);
    g_free(override->text);
    g_free(override->place);
    g_free(override);
}

GPtrArray *overrides_new(void)
{
    return g_ptr_array_new_with_free_func(override_free);
}

static gboolean is_header(const Row *row, const Row *next)
{
    (void)next;
    return row_find(row, "student") >= 0 && row_find(row, "item") >= 0 &&
           row_find(row, "value|points") >= 0;
}

static gboolean read_item(OverrideReader *reader, Override *override, GError **error)
{
    g_autofree char *name = g_ascii_strdown(row_cell(reader->row, reader->item), -1);
    for (gsize i = 0; i < G_N_ELEMENTS(keywords); i++) {
        override->kind = keywords[i].kind;
        if (g_str_equal(name, keywords[i].word))
            return TRUE;
    }
    g_auto(GStrv) ids = g_strsplit(name, ".", 2);
    if (!ids[0] || !course_has_item(reader->plan->course, ids[0]))
        return table_error(reader->table, reader->row, error,
                           "'%s' is not an exercise, exercise.part or lab, nor one of total, "
                           "adjust, late, excused, owner, use and ignore",
                           name);
    if (!g_strv_contains(reader->plan->assignment->item_ids, ids[0]))
        return table_error(reader->table, reader->row, error, "%s is not in the assignment '%s'",
                           ids[0], reader->plan->assignment->id);
    const Item *item = course_item(reader->plan->course, ids[0], error);
    g_autoptr(Question) question = item ? question_draw(item, 0, error) : NULL;
    if (!question)
        return FALSE;
    const Part *part = ids[1] ? question_part(question, ids[1]) : NULL;
    if (ids[1] && !part)
        return table_error(reader->table, reader->row, error, "%s has no part '%s'", ids[0],
                           ids[1]);
    override->kind =
        item->lab && !part && strstr(override->value, ".cu") ? OVERRIDE_FILE : OVERRIDE_POINTS;
    override->item = item->id;
    override->part = part ? item->part_ids[part->index] : NULL;
    reader->maximum = part ? part->points : item->points;
    return TRUE;
}

static gboolean read_yes_or_no(const OverrideReader *reader, Override *override, GError **error)
{
    static const char *const yes[] = { "yes", "y", "true", "1", NULL };
    static const char *const no[] = { "no", "n", "false", "0", NULL };
    override->number = g_strv_contains(yes, override->value);
    return override->number || g_strv_contains(no, override->value) ||
           table_error(reader->table, reader->row, error, "the value must be yes or no");
}

static gboolean read_amount(const OverrideReader *reader, Override *override, GError **error)
{
    const gboolean is_mark = override->kind != OVERRIDE_ADJUST;
    if (is_mark &&
        (g_str_equal(override->value, "full") || g_str_equal(override->value, "accept"))) {
        override->amount = g_str_equal(override->value, "full") ? AMOUNT_FULL : AMOUNT_ACCEPT;
        return TRUE;
    }
    if (!cell_number(override->value, &override->number) || (is_mark && override->number < 0))
        return table_error(reader->table, reader->row, error, "'%s' is not %s", override->value,
                           is_mark ? "a number of points such as 2.5, `full` or `accept`"
                                   : "a number of points such as 2 or -1.5");
    if (override->item && override->number > reader->maximum + 0.005)
        return table_error(reader->table, reader->row, error,
                           "%g is more than its %g points; give a bonus with `adjust`",
                           override->number, reader->maximum);
    if (override->kind == OVERRIDE_TOTAL && override->number > reader->plan->maximum + 0.005)
        return table_error(reader->table, reader->row, error,
                           "%g is more than the assignment's %g points. Give a total in those, not "
                           "in the gradebook's, and a bonus with `adjust`",
                           override->number, reader->plan->maximum);
    return TRUE;
}

static gboolean is_digits(const char *text)
{
    return !text[strspn(text, "+-" G_CSET_DIGITS)];
}

static gboolean read_row(OverrideReader *reader, Override *override, GError **error)
{
    const Row *row = reader->row;
    const char *student = row_cell(row, reader->student);
    override->student = g_str_equal(student, "*") ? NULL : student_id_fold(student);
    override->value = student_id_fold(row_cell(row, reader->value));
    override->note = g_strdup(row_cell(row, reader->note));
    override->place = g_strdup_printf("%s: row %u", reader->table->path, row->number);
    if ((!override->student && !g_str_equal(student, "*")) || !override->value)
        return table_error(reader->table, row, error,
                           "needs a student (* for everyone), an item and a value");
    if (table_row_overflows(reader->table, row))
        return table_error(reader->table, row, error,
                           "has more cells than the header; put quotation marks around a value "
                           "or note that holds a comma");
    if (*override->note && is_digits(override->note) && is_digits(override->value))
        return table_error(reader->table, row, error,
                           "write %s.%s with a point, or put words in the note", override->value,
                           override->note);
    override->text = g_strdup_printf("%s = %s", row_cell(row, reader->item), override->value);
    if (!read_item(reader, override, error))
        return FALSE;
    switch (override->kind) {
    case OVERRIDE_LATE:
    case OVERRIDE_EXCUSED:
        return read_yes_or_no(reader, override, error);
    case OVERRIDE_POINTS:
    case OVERRIDE_TOTAL:
    case OVERRIDE_ADJUST:
        return read_amount(reader, override, error);
    default:
        return TRUE;
    }
}

gboolean overrides_read(GPtrArray *overrides, const char *path, const Plan *plan, GError **error)
{
    g_autoptr(Table) table = table_read(path, is_header, "student, item and value", error);
    if (!table)
        return FALSE;
    OverrideReader reader = { .plan = plan,
                              .table = table,
                              .student = row_find(table->header, "student"),
                              .item = row_find(table->header, "item"),
                              .value = row_find(table->header, "value|points"),
                              .note = row_find(table->header, "note|reason|comment") };
    for (guint i = 0; i < table->rows->len; i++) {
        reader.row = table->rows->pdata[i];
        if (reader.row->cells[0][0] == '#')
            continue;
        Override *override = g_new0(Override, 1);
        g_ptr_array_add(overrides, override);
        if (!read_row(&reader, override, error))
            return FALSE;
    }
    return TRUE;
}

const Override *overrides_find(const GPtrArray *overrides, OverrideKind kind, const char *item,
                               const char *part)
{
    for (guint i = overrides ? overrides->len : 0; i-- > 0;) {
        const Override *override = overrides->pdata[i];
        if (override->kind == kind && g_strcmp0(override->item, item) == 0 &&
            g_strcmp0(override->part, part) == 0)
            return override;
    }
    return NULL;
}

double override_points(const Override *override, double computed, double maximum)
{
    if (!override || override->amount == AMOUNT_ACCEPT)
        return computed;
    return override->amount == AMOUNT_FULL ? maximum : override->number;
}

gboolean file_is_named_by(const Node *file, const Override *override)
{
    g_autofree char *path = node_path(file), *folded = student_id_fold(path);
    return folded && name_mentions(folded, override->value);
}
