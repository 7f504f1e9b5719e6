#include "grader/class/students/overrides.h"

#include "course/question.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *word;
    OverrideKind kind;
} keywords[] = {
    { "total", OVERRIDE_TOTAL },         { "adjust", OVERRIDE_ADJUST },
    { "late", OVERRIDE_LATE },           { "excused", OVERRIDE_EXCUSED },
    { "owner", OVERRIDE_OWNER },         { "use", OVERRIDE_USE },
    { "ignore", OVERRIDE_IGNORE },       { "due", OVERRIDE_DUE },
    { "submitted", OVERRIDE_SUBMITTED }, { "bank", OVERRIDE_BANK },
    { "comment", OVERRIDE_COMMENT },
};

typedef struct {
    const Plan *plan;
    const Table *table;
    const Row *row;
    OverrideColumns columns;
    double maximum;      /* of the row's item or part */
    const Part *written; /* the row's part, if a person marks it */
} OverrideReader;

static void override_free(gpointer data)
{
    Override *override = data;
    g_free(override->student);
    g_free(override->value);
    g_free(override->note);
    g_free(override->target);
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

/* An exercise of a course from before a keyword existed may have that word as its id. */
static gboolean read_keyword(const OverrideReader *reader, Override *override)
{
    for (gsize i = 0; i < G_N_ELEMENTS(keywords); i++) {
        override->kind = keywords[i].kind;
        const gboolean is_an_id = override->kind >= OVERRIDE_DUE &&
                                  override->kind <= OVERRIDE_COMMENT &&
                                  course_has_item(reader->plan->course, keywords[i].word);
        if (!is_an_id && g_strcmp0(override->target, keywords[i].word) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Reads `item`, `item.part` or `lab:line`. `*question` gets the item's, for the caller to free. */
static gboolean read_item(OverrideReader *reader, Override *override, Question **question,
                          GError **error)
{
    g_auto(GStrv) place = g_strsplit(override->target, ":", 2);
    g_auto(GStrv) ids = g_strsplit(place[0] ? place[0] : "", ".", 2);
    if (!ids[0] || !course_has_item(reader->plan->course, ids[0]))
        return table_error(
            reader->table, reader->row, error,
            "'%s' is not an exercise, exercise.part or lab, nor one of total, "
            "adjust, late, due, submitted, bank, comment, excused, owner, use and ignore",
            override->target);
    if (!g_strv_contains(reader->plan->assignment->item_ids, ids[0]))
        return table_error(reader->table, reader->row, error, "%s is not in the assignment '%s'",
                           ids[0], reader->plan->assignment->id);
    const Item *item = course_item(reader->plan->course, ids[0], error);
    *question = item ? question_draw(item, 0, error) : NULL;
    if (!*question)
        return FALSE;
    const Part *part = ids[1] ? question_part(*question, ids[1]) : NULL;
    const gboolean is_kernel = !part && item->lab && g_strcmp0(ids[1], KERNEL_PART) == 0;
    if (ids[1] && !part && !is_kernel)
        return table_error(reader->table, reader->row, error, "%s has no part '%s'", ids[0],
                           ids[1]);
    const gboolean is_comment = g_str_equal(override->value, "comment");
    guint64 line = 0;
    if (place[1] && !(is_comment && item->lab &&
                      g_ascii_string_to_unsigned(place[1], 10, 1, G_MAXINT, &line, NULL)))
        return table_error(reader->table, reader->row, error,
                           "a line's number goes with a comment on a lab, as in "
                           "ada,gemm-tiled:17,comment,your words");
    override->kind = is_comment                                               ? OVERRIDE_COMMENT
                     : item->lab && !ids[1] && strstr(override->value, ".cu") ? OVERRIDE_FILE
                                                                              : OVERRIDE_POINTS;
    override->item = item->id;
    override->part = part ? item->part_ids[part->index] : is_kernel ? KERNEL_PART : NULL;
    override->line = (guint)line;
    reader->maximum = part ? part->points : is_kernel ? item->lab_points : item->points;
    reader->written = part && part->kind == PART_WRITTEN ? part : NULL;
    return TRUE;
}

/* "clear+roofline" names the lines of the rubric that apply, and "none" says that none does. */
static gboolean read_criteria(const OverrideReader *reader, Override *override, GError **error)
{
    const Part *part = reader->written;
    g_auto(GStrv) names = g_strsplit_set(override->value, "+,; ", -1);
    for (char **name = names; *name; name++) {
        guint i = 0;
        while (i < part->n_criteria && !g_str_equal(part->rubric[i].id, *name))
            i++;
        if (i == part->n_criteria && **name && !g_str_equal(override->value, "none"))
            return table_error(reader->table, reader->row, error,
                               "'%s' is not a line of this part's rubric; give those that apply, "
                               "joined by +, or `none`, `full` or a number of points",
                               *name);
        override->criteria |= i < part->n_criteria ? 1U << i : 0;
    }
    double share = 0;
    for (guint i = 0; i < part->n_criteria; i++)
        share += override->criteria >> i & 1 ? part->rubric[i].share : 0;
    override->is_by_rubric = TRUE;
    override->number = CLAMP(share, 0, 1) * part->points;
    return TRUE;
}

/* "2", "2 days" or "1 day". */
static gboolean read_days(const char *value, double *days)
{
    *days = g_ascii_strtod(value, NULL);
    return g_regex_match_simple("^\\d{1,3}([.,]0+)? *(d|days?)?$", value, 0, 0);
}

static gboolean read_yes_or_no(const OverrideReader *reader, Override *override, GError **error)
{
    static const char *const yes[] = { "yes", "y", "true", "1", NULL };
    static const char *const no[] = { "no", "n", "false", "0", NULL };
    override->number = g_strv_contains(yes, override->value);
    const gboolean takes_days = override->kind == OVERRIDE_LATE;
    double days = 0;
    if (takes_days && read_days(override->value, &days)) {
        override->number = days;
        return TRUE;
    }
    override->number = takes_days && override->number ? INFINITY : override->number;
    return override->number || g_strv_contains(no, override->value) ||
           table_error(reader->table, reader->row, error, "the value must be yes or no%s",
                       takes_days ? ", or a whole number of days" : "");
}

static gboolean read_amount(const OverrideReader *reader, Override *override, GError **error)
{
    const gboolean is_mark = override->kind != OVERRIDE_ADJUST;
    if (reader->written && g_ascii_isalpha(*override->value) &&
        !g_str_equal(override->value, "full"))
        return read_criteria(reader, override, error);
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

static gboolean read_value(const OverrideReader *reader, Override *override, GError **error)
{
    switch (override->kind) {
    case OVERRIDE_LATE:
    case OVERRIDE_EXCUSED:
        return read_yes_or_no(reader, override, error);
    case OVERRIDE_POINTS:
    case OVERRIDE_TOTAL:
    case OVERRIDE_ADJUST:
        return read_amount(reader, override, error);
    case OVERRIDE_DUE:
    case OVERRIDE_SUBMITTED:
        return table_check_time(reader->table, reader->row,
                                row_cell(reader->row, reader->columns.value), error);
    case OVERRIDE_BANK:
        return read_days(override->value, &override->number) ||
               table_error(reader->table, reader->row, error,
                           "the value must be the whole number of late days that are left");
    case OVERRIDE_COMMENT:
        return *override->note ||
               table_error(reader->table, reader->row, error, "a comment's words go in the note");
    default:
        return TRUE;
    }
}

/* `ada,comment,Well done` and `ada,comment,,Well done` both mean `ada,total,comment,Well done`. */
static void respell_comment(const OverrideReader *reader, Override *override)
{
    const char *words = row_text(reader->row, reader->columns.value);
    g_autofree char *note = override->note;
    override->note = g_strconcat(words, *words && *note ? ", " : "", note, NULL);
    g_free(override->value);
    override->value = g_strdup("comment");
    g_free(override->target);
    override->target = g_strdup("total");
}

static gboolean read_row(OverrideReader *reader, Override *override, GError **error)
{
    const Row *row = reader->row;
    const OverrideColumns *columns = &reader->columns;
    const char *student = row_text(row, columns->student);
    override->student = g_str_equal(student, "*") ? NULL : student_id_fold(student);
    override->target = g_ascii_strdown(row_cell(row, columns->item), -1);
    override->value = student_id_fold(row_text(row, columns->value));
    override->note = g_strdup(row_text(row, columns->note));
    override->place = g_strdup_printf("%s: row %u", reader->table->path, row->number);
    const gboolean is_keyword = read_keyword(reader, override);
    if (is_keyword && override->kind == OVERRIDE_COMMENT)
        respell_comment(reader, override);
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
    override->text = g_strdup_printf("%s = %s", row_cell(row, columns->item), override->value);
    if (override->kind == OVERRIDE_TOTAL && g_str_equal(override->value, "comment"))
        override->kind = OVERRIDE_COMMENT;
    g_autoptr(Question) question = NULL;
    reader->written = NULL;
    return (is_keyword || read_item(reader, override, &question, error)) &&
           read_value(reader, override, error);
}

Table *overrides_table(const char *path, OverrideColumns *columns, GError **error)
{
    Table *table = table_read(path, is_header, "student, item and value", error);
    if (table)
        *columns =
            (OverrideColumns){ row_find(table->header, "student"), row_find(table->header, "item"),
                               row_find(table->header, "value|points"),
                               row_find(table->header, "note|reason|comment") };
    return table;
}

gboolean overrides_read(GPtrArray *overrides, const char *path, const Plan *plan, GError **error)
{
    OverrideReader reader = { .plan = plan };
    g_autoptr(Table) table = overrides_table(path, &reader.columns, error);
    if (!table)
        return FALSE;
    reader.table = table;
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

void overrides_append_comments(GString *text, const char *indent, const GPtrArray *overrides,
                               const char *item, const char *part)
{
    for (guint i = 0; i < overrides->len; i++) {
        const Override *comment = overrides->pdata[i];
        if (comment->kind != OVERRIDE_COMMENT || g_strcmp0(comment->item, item) != 0 ||
            g_strcmp0(comment->part, part) != 0)
            continue;
        g_string_append_printf(text, "%sYour instructor's comment", indent);
        if (comment->line)
            g_string_append_printf(text, " on line %u", comment->line);
        g_string_append_printf(text, ": %s\n", comment->note);
    }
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
