#include "grader/class/export.h"

#include "base/error.h"

#include <string.h>

static const char *const ID_HEADINGS[] = {
    "login",          "login id",   "SIS Login ID", "username",      "netid",
    "student",        "student id", "email",        "email address", "student number",
    "SIS User ID",    "sid",        "ID number",    "user id",       "id",
    "Integration ID", NULL,
};

/* "Homework 1 (1234)" and "Homework 1 [Total Pts: 100 Score] |1234". */
static const char CANVAS_COLUMN[] = "^(?<title>.*?)\\s*(?:\\((?<id>\\d+)\\))?$";
static const char BLACKBOARD_COLUMN[] =
    "^(?<title>.*?)\\s*\\[[^\\[\\]]*:\\s*(?<points>\\d[\\d.,]*)\\s*(?<shown>[^\\[\\]]*)\\]\\s*\\|"
    "(?<id>\\d+)$";

static const char BRACKETED[] = "\\D[)\uff09]$";

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_DOTALL, 0);
}

static char *group_of(const char *pattern, const char *text, const char *group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_named(match, group) : NULL;
}

static int first_matching(const Row *row, const char *pattern)
{
    for (guint i = 0; i < row->n_cells; i++)
        if (matches(pattern, row->cells[i]))
            return (int)i;
    return -1;
}

static int last_bracketed(const Row *header)
{
    int at = (int)header->n_cells - 1;
    while (at >= 0 && !matches(BRACKETED, header->cells[at]))
        at--;
    return at;
}

/* Moodle's headings are in the user's language, but only its worksheet has a first column of
 * "Participant 123" and two headings that differ in their brackets, "Last modified (...)". */
static gboolean is_moodle(const Row *row, const Row *next)
{
    if (row_find(row, "Identifier") >= 0 && row_find(row, "Grade") >= 0)
        return TRUE;
    const int bracketed = first_matching(row, BRACKETED);
    return next && bracketed > 2 && last_bracketed(row) > bracketed &&
           matches("^\\D{2,}\\d+$", next->cells[0]) && !matches("\\d", row->cells[0]) &&
           row_find(row, "student|login|username") != 0;
}

static System system_of(const Row *row, const Row *next)
{
    if (row_find(row, "Student|LastName") >= 0 && row_find(row, "ID") >= 0 &&
        row_find(row, "Section") >= 0)
        return SYSTEM_CANVAS;
    if (row->n_cells > 1 && first_matching(row, "\\]\\s*\\|\\d+$") >= 0)
        return SYSTEM_BLACKBOARD;
    return is_moodle(row, next) ? SYSTEM_MOODLE : SYSTEM_NONE;
}

gboolean export_is_header(const Row *row, const Row *next)
{
    for (const char *const *heading = ID_HEADINGS; *heading; heading++)
        if (row_find(row, *heading) >= 0)
            return TRUE;
    return system_of(row, next) != SYSTEM_NONE;
}

static void add_column(Columns *columns, int at, const char *heading)
{
    for (guint i = 0; i < columns->count; i++)
        if (columns->at[i] == at)
            return;
    if (at < 0 || columns->count == MAX_LISTED_COLUMNS)
        return;
    columns->at[columns->count] = at;
    columns->heading[columns->count++] = heading;
}

static void add_headed(Columns *columns, const Row *header, const char *const *headings)
{
    for (; *headings; headings++)
        add_column(columns, row_find(header, *headings), *headings);
}

static void keep(Export *export, const Row *header, int at)
{
    add_column(&export->kept, at, row_cell(header, at));
}

static gboolean is_called(const char *heading, const char *pattern, const char *name)
{
    g_autofree char *title = group_of(pattern, heading, "title");
    g_autofree char *id = group_of(pattern, heading, "id");
    return heading_is(heading, name) || heading_is(title, name) || g_strcmp0(id, name) == 0;
}

/* "Homework 1" is not the column of hw2, even in an export from before there was another. */
static gboolean is_numbered_otherwise(const char *heading, const char *pattern, const char *id)
{
    static const char number[] = "^\\D*0*(?<number>\\d+)";
    g_autofree char *title = group_of(pattern, heading, "title");
    g_autofree char *theirs = title ? group_of(number, title, "number") : NULL;
    g_autofree char *ours = matches("^[a-z-]+\\d+$", id) ? group_of(number, id, "number") : NULL;
    return theirs && ours && !g_str_equal(theirs, ours);
}

/* Sets export->mark to the one of `candidates` that is meant. */
static gboolean choose_column(Export *export, const Table *table, const GArray *candidates,
                              const char *pattern, const char *column, const Assignment *assignment,
                              GError **error)
{
    g_autoptr(GString) listed = g_string_new(NULL);
    guint fitting = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const int at = g_array_index(candidates, int, i);
        const char *heading = row_cell(table->header, at);
        g_string_append_printf(listed, "\n  %s", heading);
        const gboolean is_sole =
            candidates->len == 1 && !is_numbered_otherwise(heading, pattern, assignment->id);
        if (column ? is_called(heading, pattern, column)
                   : is_sole || is_called(heading, pattern, assignment->id) ||
                         is_called(heading, pattern, assignment->title)) {
            export->mark = at;
            fitting++;
        }
    }
    if (fitting == 1)
        return TRUE;
    if (candidates->len == 0)
        return input_error(error,
                           "%s: has no column for an assignment; create the assignment and "
                           "export again",
                           table->path);
    return input_error(error, "%s: %s; choose with --column, by title or number:%s", table->path,
                       column && !fitting     ? "no column has that name"
                       : candidates->len == 1 ? "its one column may be another assignment's"
                                              : "several columns could be this assignment's",
                       listed->str);
}

static gboolean read_points(Export *export, const Table *table, const Row *row, const char *cell,
                            GError **error)
{
    if (cell_number(cell, &export->points) && export->points > 0)
        return TRUE;
    return table_error(table, row, error,
                       "cannot tell what the assignment is out of from '%s'; it must be a number "
                       "above 0, such as 100 or 1000.00",
                       cell);
}

/* Under another label, it is the row with numbers above the first student. */
static const Row *canvas_points_row(const Export *export, const Table *table)
{
    for (guint i = 0; i < table->rows->len; i++)
        if (heading_is(row_cell(table->rows->pdata[i], export->kept.at[0]), "Points Possible"))
            return table->rows->pdata[i];
    for (guint i = 0; i < table->rows->len && !*row_cell(table->rows->pdata[i], export->key); i++)
        if (first_matching(table->rows->pdata[i], "^\\d[\\d.,]*$") >= 0)
            return table->rows->pdata[i];
    return NULL;
}

static gboolean read_canvas(Export *export, const Table *table, const char *column,
                            const Assignment *assignment, GError **error)
{
    static const char *const ids[] = { "SIS Login ID", "SIS User ID", "Integration ID", "Email",
                                       NULL };
    static const char *const kept[] = {
        "Student",      "LastName",       "FirstName",    "ID",      "SIS User ID",
        "SIS Login ID", "Integration ID", "Root Account", "Section", NULL
    };
    const Row *header = table->header;
    export->key = row_find(header, "ID");
    export->name = row_find(header, "Student|LastName");
    add_headed(&export->ids, header, ids);
    add_headed(&export->kept, header, kept);

    const Row *points = canvas_points_row(export, table);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < (int)header->n_cells; i++)
        if ((matches("\\(\\d+\\)$", header->cells[i]) ||
             (points && *row_cell(points, i) && i != export->kept.at[0])) &&
            !matches("(current|final|override) (score|points|grade)", header->cells[i]) &&
            !(points && matches("^\\(\\D+\\)$|read only", row_cell(points, i))))
            g_array_append_val(candidates, i);
    if (candidates->len == 0)
        return TRUE; /* Canvas offers to create the assignment */
    return choose_column(export, table, candidates, CANVAS_COLUMN, column, assignment, error) &&
           (!points || read_points(export, table, points, row_cell(points, export->mark), error));
}

static gboolean read_blackboard(Export *export, const Table *table, const char *column,
                                const Assignment *assignment, GError **error)
{
    const Row *header = table->header;
    export->key = row_find(header, "Username");
    if (export->key < 0) { /* another language; the order is the same */
        export->name = 0;
        export->first_name = 1;
        export->key = 2;
    }
    add_column(&export->ids, export->key, NULL);
    add_headed(&export->ids, header, ID_HEADINGS);
    keep(export, header, export->name);
    keep(export, header, export->first_name);
    keep(export, header, export->key);
    keep(export, header, row_find(header, "Student ID"));

    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < (int)header->n_cells; i++)
        if (matches(BLACKBOARD_COLUMN, header->cells[i]) &&
            !matches("^(weighted total|total|overall grade) *\\[", header->cells[i]))
            g_array_append_val(candidates, i);
    if (!choose_column(export, table, candidates, BLACKBOARD_COLUMN, column, assignment, error))
        return FALSE;
    const char *heading = header->cells[export->mark];
    g_autofree char *points = group_of(BLACKBOARD_COLUMN, heading, "points");
    g_autofree char *shown = group_of(BLACKBOARD_COLUMN, heading, "shown");
    if (matches("percentage|letter|text|complete", shown))
        return table_error(table, header, error,
                           "'%s' does not show points; set its display to Score and export again",
                           heading);
    return read_points(export, table, header, points, error);
}

/* Maximum Grade is the last column that holds one same number in every row. */
static int constant_column(const Table *table)
{
    for (int at = (int)table->header->n_cells - 1; at > 1 && table->rows->len > 0; at--) {
        const char *first = row_cell(table->rows->pdata[0], at);
        double number = 0;
        guint same = 0;
        while (same < table->rows->len &&
               g_str_equal(row_cell(table->rows->pdata[same], at), first))
            same++;
        if (same == table->rows->len && cell_number(first, &number))
            return at;
    }
    return -1;
}

/* The worksheet runs: Identifier, Full name, the site's identity fields, Status, ..., Grade,
 * Maximum Grade, ..., Last modified (grade), Feedback comments. */
static gboolean read_moodle(Export *export, const Table *table, GError **error)
{
    const Row *header = table->header;
    const gboolean english = row_find(header, "Identifier") >= 0 && row_find(header, "Grade") >= 0;
    const int maximum = english ? row_find(header, "Maximum Grade") : constant_column(table);
    const int modified =
        english ? row_find(header, "Last modified (grade)") : last_bracketed(header);
    if (maximum < 0 || modified < 0 || table->rows->len == 0)
        return table_error(table, header, error,
                           "a Moodle worksheet needs its Maximum Grade and Last modified (grade) "
                           "columns, and an assignment graded in points, not on a scale");
    export->key = english ? row_find(header, "Identifier") : 0;
    export->name = english ? row_find(header, "Full name") : maximum > 3 ? 1 : -1;
    export->mark = english ? row_find(header, "Grade") : maximum - 1;
    export->status = row_find(header, "Status");
    export->feedback = english                               ? row_find(header, "Feedback comments")
                       : modified + 1 < (int)header->n_cells ? modified + 1
                                                             : -1;
    add_headed(&export->ids, header, ID_HEADINGS);
    for (int at = 2; !english && at < export->mark - 1; at++)
        add_column(&export->ids, at, NULL);
    keep(export, header, export->key);
    keep(export, header, export->name);
    keep(export, header, modified);
    const Row *first = table->rows->pdata[0];
    return read_points(export, table, first, row_cell(first, maximum), error);
}

static gboolean read_plain(Export *export, const Table *table)
{
    const Row *header = table->header;
    add_headed(&export->ids, header, ID_HEADINGS);
    /* Beside another id, a column headed Student may hold names. */
    const int student = row_find(header, "student");
    if (export->ids.count > 1 && export->ids.at[0] == student && table->rows->len > 0 &&
        strchr(row_cell(table->rows->pdata[0], student), ' ')) {
        export->name = student;
        export->ids.at[0] = export->ids.at[1];
    }
    export->key = export->ids.at[0];
    keep(export, header, export->key);
    keep(export, header, export->first_name);
    keep(export, header, export->name);
    return TRUE;
}

gboolean export_read(Export *export, const Table *table, const char *column,
                     const Assignment *assignment, GError **error)
{
    const Row *header = table->header;
    const int full_name = row_find(header, "name|full name|student name");
    *export = (Export){
        .system = system_of(header, table->rows->len ? table->rows->pdata[0] : NULL),
        .name = full_name >= 0 ? full_name : row_find(header, "last name|surname|family name"),
        .first_name = full_name >= 0 ? -1 : row_find(header, "first name|given name"),
        .status = -1,
        .mark = -1,
        .feedback = -1,
    };
    switch (export->system) {
    case SYSTEM_CANVAS:
        return read_canvas(export, table, column, assignment, error);
    case SYSTEM_MOODLE:
        return read_moodle(export, table, error);
    case SYSTEM_BLACKBOARD:
        return read_blackboard(export, table, column, assignment, error);
    default:
        return read_plain(export, table);
    }
}
