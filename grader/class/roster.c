#include "grader/class/roster.h"

#include "base/error.h"
#include "grader/class/export.h"
#include "workspace/answers.h"

#include <string.h>

static void person_free(gpointer data)
{
    Person *person = data;
    g_ptr_array_unref(person->ids);
    g_strfreev(person->cells);
    g_free(person->name);
    g_free(person->key);
    g_free(person->mark);
    g_free(person);
}

Roster *roster_new(void)
{
    Roster *roster = g_new0(Roster, 1);
    roster->people = g_ptr_array_new_with_free_func(person_free);
    roster->header = g_ptr_array_new_with_free_func(g_free);
    roster->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    roster->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    roster->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return roster;
}

void roster_free(Roster *roster)
{
    if (!roster)
        return;
    g_hash_table_unref(roster->by_key);
    g_hash_table_unref(roster->by_id);
    g_hash_table_unref(roster->by_name);
    g_ptr_array_unref(roster->header);
    g_ptr_array_unref(roster->people);
    g_free(roster);
}

/* Text that two people share finds neither. */
static void index_person(GHashTable *index, const char *text, Person *person)
{
    if (text)
        g_hash_table_insert(index, g_strdup(text),
                            g_hash_table_contains(index, text) ? NULL : person);
}

gboolean person_has_id(const Person *person, const char *id)
{
    return id && g_ptr_array_find_with_equal_func(person->ids, id, g_str_equal, NULL);
}

Person *roster_add(Roster *roster, const char *key, const char *name, const char *const *ids)
{
    g_autofree char *folded_key = student_id_fold(key), *folded_name = student_id_fold(name);
    if (!folded_key || roster_by_key(roster, folded_key))
        return NULL;
    Person *person = g_new0(Person, 1);
    person->name = g_strdup(name);
    person->key = g_steal_pointer(&folded_key);
    person->ids = g_ptr_array_new_with_free_func(g_free);
    for (; *ids; ids++) {
        g_autofree char *id = student_id_fold(*ids);
        if (!id || person_has_id(person, id))
            continue;
        index_person(roster->by_id, id, person);
        g_ptr_array_add(person->ids, g_steal_pointer(&id));
    }
    g_hash_table_insert(roster->by_key, person->key, person);
    index_person(roster->by_name, folded_name, person);
    g_ptr_array_add(roster->people, person);
    return person;
}

const Person *roster_by_key(const Roster *roster, const char *key)
{
    return key ? g_hash_table_lookup(roster->by_key, key) : NULL;
}

const Person *roster_by_id(const Roster *roster, const char *id)
{
    return id ? g_hash_table_lookup(roster->by_id, id) : NULL;
}

const Person *roster_by_name(const Roster *roster, const char *name)
{
    return name ? g_hash_table_lookup(roster->by_name, name) : NULL;
}

static GStrv kept_cells(const Export *export, const Row *row)
{
    GStrv cells = g_new0(char *, export->kept.count + 1);
    for (guint i = 0; i < export->kept.count; i++)
        cells[i] = g_strdup(row_cell(row, export->kept.at[i]));
    return cells;
}

static char *full_name(const Export *export, const Row *row)
{
    return g_strstrip(
        g_strconcat(row_cell(row, export->first_name), " ", row_cell(row, export->name), NULL));
}

/* A plain list is keyed on whichever id a row has. */
static const char *key_of(const Export *export, const Row *row)
{
    const char *key = row_cell(row, export->key);
    if (export->system == SYSTEM_MOODLE)
        return key + strcspn(key, G_CSET_DIGITS);
    for (guint i = 0; export->system == SYSTEM_NONE && !*key && i < export->ids.count; i++)
        key = row_cell(row, export->ids.at[i]);
    return key;
}

static gboolean add_row(Roster *roster, const Table *table, const Export *export, const Row *row,
                        GError **error)
{
    const char *key = key_of(export, row);
    if (!*key || table_row_is_footer(table, row) ||
        (row->n_cells == 1 && table->header->n_cells > 2 && strchr(key, ' ')))
        return TRUE; /* Points Possible, Manual Posting, or a remark */
    if (cell_is_rounded_id(key))
        return table_error(table, row, error, "a spreadsheet rounded the id %s; export it again",
                           key);
    if (table_row_overflows(table, row) ||
        (export->system == SYSTEM_CANVAS && key[strspn(key, G_CSET_DIGITS)]))
        return table_error(table, row, error,
                           "its cells are not under their headings; put quotation marks around "
                           "a name that holds a comma");
    const char *ids[G_N_ELEMENTS(export->ids.at) + 2] = { 0 };
    for (guint i = 0; i < export->ids.count; i++)
        ids[i] = row_cell(row, export->ids.at[i]);
    ids[export->ids.count] = key;
    g_autofree char *name = full_name(export, row);
    g_autofree char *folded = student_id_fold(key);
    const Person *earlier = roster_by_key(roster, folded);
    Person *person = roster_add(roster, key, name, ids);
    if (!person) /* someone in two sections may be listed twice */
        return (earlier && g_str_equal(earlier->name, name)) ||
               table_error(table, row, error, "the id %s is on an earlier row too", key);
    const char *mark = row_cell(row, export->mark);
    person->mark = g_strdup(mark);
    person->excused =
        heading_is(mark, "ex") || heading_is(mark, "excused") || heading_is(mark, "exempt");
    person->late = name_mentions(row_cell(row, export->status), "late");
    person->cells = kept_cells(export, row);
    return TRUE;
}

Roster *roster_read(const char *path, const char *column, const Assignment *assignment,
                    GError **error)
{
    g_autoptr(Table) table = table_read(path, export_is_header, EXPORT_HEADERS, error);
    Export export = { 0 };
    if (!table || !export_read(&export, table, column, assignment, error))
        return NULL;
    g_autoptr(Roster) roster = roster_new();
    roster->system = export.system;
    roster->points = export.points;
    roster->has_feedback = export.feedback >= 0;
    roster->is_new_column = export.system == SYSTEM_CANVAS && export.mark < 0;
    for (guint i = 0; i < export.kept.count; i++)
        g_ptr_array_add(roster->header, g_strdup(export.kept.heading[i]));
    const char *new_heading = column ? column : assignment->title;
    g_ptr_array_add(roster->header, g_strdup(export.mark >= 0 ? row_cell(table->header, export.mark)
                                                              : new_heading));
    if (roster->has_feedback)
        g_ptr_array_add(roster->header, g_strdup(row_cell(table->header, export.feedback)));

    for (guint i = 0; i < table->rows->len; i++)
        if (!add_row(roster, table, &export, table->rows->pdata[i], error))
            return NULL;
    if (roster->people->len == 0) {
        input_error(error, "%s: lists no students", path);
        return NULL;
    }
    return g_steal_pointer(&roster);
}
