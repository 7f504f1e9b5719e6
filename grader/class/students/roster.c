#include "grader/class/students/roster.h"

#include "base/error.h"
#include "base/list.h"
#include "course/course.h"
#include "grader/class/download/names.h"
#include "grader/class/table.h"
#include "workspace/answers.h"

#include <string.h>

/* ---- Which column is which ---- */

#define EXPORT_HEADERS                                                                       \
    "the columns of a Canvas, Moodle or Blackboard export, or a column headed student, id, " \
    "login, username or email"

enum { MAX_LISTED_COLUMNS = 16 };

typedef struct {
    guint count;
    int at[MAX_LISTED_COLUMNS];
    const char *heading[MAX_LISTED_COLUMNS]; /* as the system spells it */
} Columns;

/* A column that is absent is -1. */
typedef struct {
    Lms lms;
    int key, name, first_name, status, team, mark, feedback, is_open, submitted;
    gboolean is_translated;
    Columns ids;  /* the login first */
    Columns kept; /* the identity columns of the sheet to upload */
    double points;
} Export;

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

static const char TEAM_HEADINGS[] = "group|group name|team|team name|group code";

/* Canvas's importer takes a column whose heading holds one of these, in this very letter case, for
 * one of its own totals, and drops it. */
static const char CANVAS_RESERVED[] =
    "(?-i)(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)";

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

static Lms lms_of(const Row *row, const Row *next)
{
    if (row_find(row, "Student|LastName") >= 0 && row_find(row, "ID") >= 0 &&
        row_find(row, "Section") >= 0)
        return LMS_CANVAS;
    if (row->n_cells > 1 && first_matching(row, "\\]\\s*\\|\\d+$") >= 0)
        return LMS_BLACKBOARD;
    return is_moodle(row, next) ? LMS_MOODLE : LMS_NONE;
}

static gboolean export_is_header(const Row *row, const Row *next)
{
    for (const char *const *heading = ID_HEADINGS; *heading; heading++)
        if (row_find(row, *heading) >= 0)
            return TRUE;
    return lms_of(row, next) != LMS_NONE;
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

/* The "Points Possible" row. In another language it is the row of numbers above the first student.
 */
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

/* `points` is the column's cell in the Points Possible row, or NULL if there is no such row. */
static gboolean is_canvas_assignment(const char *heading, const char *points)
{
    const gboolean has_id = matches("\\(\\d+\\)$", heading);
    if (points && matches("^\\(\\D+\\)$|read only", points))
        return FALSE;
    if (matches("(current|final|override) (score|points|grade|status)", heading))
        return has_id && (!points || *points);
    return has_id || (points && *points);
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
        if (i != export->kept.at[0] &&
            is_canvas_assignment(header->cells[i], points ? row_cell(points, i) : NULL))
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

/* Whether the column could hold ids: its cells have no spaces, and differ from one another. */
static gboolean holds_ids(const Table *table, int at)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < table->rows->len; i++) {
        const char *cell = row_cell(table->rows->pdata[i], at);
        if (strchr(cell, ' ') || (*cell && !g_hash_table_add(seen, (gpointer)cell)))
            return FALSE;
    }
    return TRUE;
}

/* Finds the ids, the status and the group among a translated worksheet's columns. */
static void read_translated_columns(Export *export, const Table *table)
{
    if (export->status < 0)
        export->status = row_find(table->header, "estado|statut|stato|état|durum|tila|stan|stav|"
                                                 "статус|состояние|状态|狀態|ステータス|상태");
    if (export->status == export->name)
        export->name = -1; /* the marking is anonymous */
    for (int at = MAX(export->name, 0) + 1;
         at < export->mark && (export->status < 0 || at < export->status); at++) {
        if (at + 1 < export->mark && holds_ids(table, at))
            add_column(&export->ids, at, NULL);
        else if (export->status < 0)
            export->status = at;
    }
    export->team =
        export->status >= 0 && export->status + 1 < export->mark ? export->status + 1 : -1;
}

/* The worksheet runs: Identifier, Full name, the site's identity fields, Status, [Group], ...,
 * Grade, Maximum Grade, ..., Last modified (grade), Feedback comments. */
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
    export->is_open = row_find(header, "Grade can be changed");
    export->is_translated = !english;
    if (!english)
        read_translated_columns(export, table);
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
    export->submitted = row_find(header, "submitted at|submission time");
    keep(export, header, export->key);
    keep(export, header, export->first_name);
    keep(export, header, export->name);
    return TRUE;
}

/* `column` is as for roster_read. The result borrows from `table`. */
static gboolean export_read(Export *export, const Table *table, const char *column,
                            const Assignment *assignment, GError **error)
{
    const Row *header = table->header;
    const int full_name = row_find(header, "name|full name|student name");
    *export = (Export){
        .lms = lms_of(header, table->rows->len ? table->rows->pdata[0] : NULL),
        .name = full_name >= 0 ? full_name : row_find(header, "last name|surname|family name"),
        .first_name = full_name >= 0 ? -1 : row_find(header, "first name|given name"),
        .status = -1,
        .submitted = -1,
        .team = row_find(header, TEAM_HEADINGS),
        .is_open = -1,
        .mark = -1,
        .feedback = -1,
    };
    switch (export->lms) {
    case LMS_CANVAS:
        return read_canvas(export, table, column, assignment, error);
    case LMS_MOODLE:
        return read_moodle(export, table, error);
    case LMS_BLACKBOARD:
        return read_blackboard(export, table, column, assignment, error);
    default:
        return read_plain(export, table);
    }
}

/* ---- The people ---- */

static void person_free(gpointer data)
{
    Person *person = data;
    g_ptr_array_unref(person->ids);
    g_strfreev(person->cells);
    g_free(person->name);
    g_free(person->key);
    g_free(person->mark);
    g_free(person->comment);
    g_free(person->note);
    g_free(person->submitted);
    g_free(person->due);
    g_free(person);
}

static void team_free(gpointer data)
{
    Team *team = data;
    g_ptr_array_unref(team->members);
    g_free(team->name);
    g_free(team);
}

Roster *roster_new(void)
{
    Roster *roster = g_new0(Roster, 1);
    roster->people = g_ptr_array_new_with_free_func(person_free);
    roster->header = list_new();
    roster->remarks = list_new();
    roster->teams = g_ptr_array_new_with_free_func(team_free);
    roster->by_team = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
    g_hash_table_unref(roster->by_team);
    g_ptr_array_unref(roster->teams);
    g_ptr_array_unref(roster->remarks);
    g_ptr_array_unref(roster->header);
    g_ptr_array_unref(roster->people);
    g_free(roster);
}

/* An id or a name that two people share is indexed as NULL, so that it finds neither. */
static void index_unique(GHashTable *index, const char *text, gpointer value)
{
    if (text)
        g_hash_table_insert(index, g_strdup(text),
                            g_hash_table_contains(index, text) ? NULL : value);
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
    person->ids = list_new();
    for (; *ids; ids++) {
        g_autofree char *id = student_id_fold(*ids);
        if (!id || person_has_id(person, id))
            continue;
        index_unique(roster->by_id, id, person);
        g_ptr_array_add(person->ids, g_steal_pointer(&id));
    }
    g_hash_table_insert(roster->by_key, person->key, person);
    index_unique(roster->by_name, folded_name, person);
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

const Team *roster_team(const Roster *roster, const char *name)
{
    g_autofree char *key = name && roster->teams->len > 0 ? heading_key(name) : NULL;
    return key && *key ? g_hash_table_lookup(roster->by_team, key) : NULL;
}

const Person *team_member(const Team *team, const char *id)
{
    for (guint i = 0; team && i < team->members->len; i++)
        if (person_has_id(team->members->pdata[i], id))
            return team->members->pdata[i];
    return NULL;
}

static gboolean team_is_called(gconstpointer team, gconstpointer name)
{
    return g_str_equal(((const Team *)team)->name, name);
}

void roster_join_team(Roster *roster, Person *person, const char *name)
{
    if (person->team)
        g_ptr_array_remove(person->team->members, person);
    guint index = roster->teams->len;
    if (!g_ptr_array_find_with_equal_func(roster->teams, name, team_is_called, &index)) {
        Team *team = g_new(Team, 1);
        *team = (Team){ g_strdup(name), g_ptr_array_new() };
        g_ptr_array_add(roster->teams, team);
        g_autofree char *key = heading_key(name);
        index_unique(roster->by_team, key, team);
    }
    person->team = roster->teams->pdata[index];
    g_ptr_array_add(person->team->members, person);
}

/* ---- Reading the rows ---- */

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
    if (export->lms == LMS_MOODLE)
        return key + strcspn(key, G_CSET_DIGITS);
    for (guint i = 0; export->lms == LMS_NONE && !*key && i < export->ids.count; i++)
        key = row_cell(row, export->ids.at[i]);
    return key;
}

/* Moodle gives the largest unit of a length of time and the next, as in "1 day 2 hours late" or,
 * when the next is 0, "1 day late". It drops the rest. */
static void read_delay(Person *person, const char *words)
{
    static const struct {
        const char *name;
        double seconds, dropped;
    } units[] = { { "year", 365 * 86400, 86400 },
                  { "day", 86400, 3600 },
                  { "hour", 3600, 60 },
                  { "min", 60, 1 },
                  { "sec", 1, 1 } };
    double dropped = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++) {
        const char *end = strstr(words, units[i].name), *start = end;
        while (start && start > words && strchr(" " G_CSET_DIGITS, start[-1]))
            start--;
        const double count = start ? g_ascii_strtod(start, NULL) : 0;
        person->late_least += count * units[i].seconds;
        dropped = count > 0 && dropped == 0 ? units[i].dropped : dropped;
    }
    person->late_most = dropped > 0 ? person->late_least + dropped - 1 : 0;
    /* The time lies inside the dropped unit, hardly ever at its very start. */
    person->late_least += dropped > 1;
}

/* Moodle joins the parts of a status with " - ". In every language the first part has brackets only
 * for a draft, and lateness is a part that gives a length of time: a number, but not a date. */
static void read_status(Person *person, const Export *export, const Row *row)
{
    const char *status = row_cell(row, export->status);
    g_auto(GStrv) parts = g_strsplit(status, " - ", -1);
    person->late = !export->is_translated && name_mentions(status, "late");
    for (guint i = 0; person->late && parts[i] && person->late_most == 0; i++)
        if (name_mentions(parts[i], "late"))
            read_delay(person, parts[i]);
    for (guint i = 1; export->is_translated && parts[0] && parts[i]; i++)
        person->late |= matches("\\d", parts[i]) && !matches("\\d{4}", parts[i]);
    if (parts[0] && matches("[(\uff08]|^(draft|reopened|no submission)", parts[0]))
        person->note = g_strdup_printf("Moodle has it as \"%s\"", parts[0]);
    else if (heading_is(row_cell(row, export->is_open), "no"))
        person->note =
            g_strdup("their grade is locked or overridden in Moodle, which will not take this one");
}

/* Lowers the case of the phrase that would make Canvas drop the column. It finds an existing
 * assignment by the id in the heading, so the title there does not change. */
static void respell_reserved(Roster *roster, char *heading)
{
    g_autofree char *pattern = g_strconcat("(?<phrase>", CANVAS_RESERVED, ")", NULL);
    for (char *phrase; (phrase = group_of(pattern, heading, "phrase")); g_free(phrase)) {
        char *second = strchr(strstr(heading, phrase), ' ') + 1;
        *second = g_ascii_tolower(*second);
        list_add(roster->remarks,
                 "Canvas's importer drops a column whose title holds the reserved phrase \"%s\", "
                 "so upload.csv heads it \"%s\". Check that the import's preview shows it.",
                 phrase, heading);
    }
}

/* Canvas exports N/A where it will not apply a mark. */
static void remark_on_canvas(Roster *roster)
{
    guint closed = 0;
    for (guint i = 0; i < roster->people->len; i++)
        closed += g_str_equal(((const Person *)roster->people->pdata[i])->mark, "N/A");
    for (guint i = 0; closed < roster->people->len && i < roster->people->len; i++) {
        Person *person = roster->people->pdata[i];
        if (g_str_equal(person->mark, "N/A"))
            person->note = g_strdup("the export has N/A, so Canvas will not take this mark; is the "
                                    "assignment assigned to them?");
    }
    roster->is_closed = closed == roster->people->len;
    if (roster->points == 0 && !roster->is_new_column)
        list_add(roster->remarks, "The export has no Points Possible row, so upload.csv is not "
                                  "scaled to Canvas's points.");
    respell_reserved(roster, roster->header->pdata[roster->header->len - 1]);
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
        (export->lms == LMS_CANVAS && key[strspn(key, G_CSET_DIGITS)]))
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
    person->comment = g_strdup(row_cell(row, export->feedback));
    read_status(person, export, row);
    const char *submitted = row_cell(row, export->submitted);
    g_autoptr(GError) unreadable = NULL;
    if (*submitted && !table_check_time(table, row, submitted, &unreadable) &&
        !roster->has_bad_time)
        list_add(roster->remarks, "%s. If lateness counts, such a student is for review.",
                 unreadable->message);
    roster->has_bad_time |= unreadable != NULL;
    person->submitted = *submitted ? g_strdup(submitted) : NULL;
    if (*row_cell(row, export->team))
        roster_join_team(roster, person, row_cell(row, export->team));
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
    roster->lms = export.lms;
    roster->points = export.points;
    roster->has_status = export.status >= 0 || export.submitted >= 0;
    roster->is_translated = export.is_translated;
    roster->has_feedback = export.feedback >= 0;
    roster->is_new_column = export.lms == LMS_CANVAS && export.mark < 0;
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
    if (roster->lms == LMS_CANVAS)
        remark_on_canvas(roster);
    return g_steal_pointer(&roster);
}

static gboolean is_teams_header(const Row *row, const Row *next)
{
    return row_find(row, TEAM_HEADINGS) >= 0 &&
           (row_find(row, "canvas_user_id") >= 0 || export_is_header(row, next));
}

gboolean roster_read_teams(Roster *roster, const char *path, GError **error)
{
    g_autoptr(Table) table =
        table_read(path, is_teams_header,
                   "a `group` column, and one headed student, id, login or email", error);
    if (!table)
        return FALSE;
    Columns ids = { 0 };
    add_column(&ids, row_find(table->header, "canvas_user_id"), NULL);
    add_headed(&ids, table->header, ID_HEADINGS);
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        const Row *row = table->rows->pdata[i];
        const char *name = row_cell(row, row_find(table->header, TEAM_HEADINGS));
        Person *person = NULL;
        for (guint n = 0; !person && n < ids.count; n++) {
            g_autofree char *id = student_id_fold(row_cell(row, ids.at[n]));
            person = id ? g_hash_table_lookup(roster->by_id, id) : NULL;
        }
        if (!*name || table_row_is_footer(table, row))
            continue;
        if (!person)
            return table_error(table, row, error, "nobody on the roster has this id");
        /* "team one" is "Team One" typed again, but "1.1" is not "11". */
        const Team *alike = roster_team(roster, name);
        if (alike && !matches("\\d\\D+\\d", name) && !matches("\\d\\D+\\d", alike->name))
            name = alike->name;
        if (!g_hash_table_add(placed, person) && !g_str_equal(person->team->name, name))
            return table_error(table, row, error, "an earlier row puts them in '%s'",
                               person->team->name);
        roster_join_team(roster, person, name);
    }
    roster->has_team_work = TRUE;
    return TRUE;
}
