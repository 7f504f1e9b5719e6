/* Writes a term's gradebook: gradebook.csv, skills.csv, bank.csv, report.html and feedback/. */
#include "grader/class/term/standings.h"

#include "base/document/page.h"
#include "base/file_set.h"
#include "base/list.h"
#include "grader/class/output/html.h"
#include "grader/class/students/submission.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

enum { FEEDBACK_WIDTH = 79 };

/* The hashes of what the last run wrote, by which an edited file is known. */
static const char MANIFEST[] = ".gradebook.json";

static const TermGroup *group_at(const Standings *standings, guint index)
{
    return &g_array_index(standings->groups, TermGroup, index);
}

/* Groups that only stand for one assignment each would repeat its column. */
static guint shown_groups(const Standings *standings)
{
    return standings->course->term.n_groups;
}

static const char *state_word(const TermCell *cell)
{
    static const char *const words[] = { "", "missing", "excused", "review" };
    return words[cell->state];
}

static char *dropped_ids(const Standings *standings, const TermStudent *student)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < standings->assignments->len; i++)
        if (student->cells[i].is_dropped)
            g_ptr_array_add(ids, (gpointer)standings_assignment_id(standings, i));
    return list_join(ids, " ", G_MAXUINT);
}

/* ---- Sheets ---- */

static GString *gradebook_sheet(const Standings *standings)
{
    GString *csv = g_string_new("student,name,status,total,");
    for (guint i = 0; i < shown_groups(standings); i++)
        csv_text(csv, group_at(standings, i)->title);
    for (guint i = 0; i < standings->assignments->len; i++)
        csv_text(csv, standings_assignment_id(standings, i));
    g_string_append(csv, "dropped,late_days_left\n");
    for (guint s = 0; s < standings->students->len; s++) {
        const TermStudent *student = standings->students->pdata[s];
        csv_text(csv, student->student);
        csv_text(csv, student->name);
        csv_text(csv, standings_status(standings, student));
        csv_points(csv, student->total);
        for (guint i = 0; i < shown_groups(standings); i++)
            csv_points(csv, student->groups[i]);
        for (const TermCell *cell = student->cells;
             cell < student->cells + standings->assignments->len; cell++)
            csv_text(csv, cell->state == CELL_MARKED ? points_text(cell->percent).text
                                                     : state_word(cell));
        g_autofree char *dropped = dropped_ids(standings, student);
        csv_text(csv, dropped);
        csv_points(csv, student->bank_left);
        csv_end_row(csv);
    }
    return csv;
}

static GString *skills_sheet(const Standings *standings)
{
    GString *csv = g_string_new("student,name,");
    for (guint i = 0; i < standings->skills->len; i++)
        csv_text(csv, standings->skills->pdata[i]);
    csv_end_row(csv);
    for (guint s = 0; s < standings->students->len; s++) {
        const TermStudent *student = standings->students->pdata[s];
        csv_text(csv, student->student);
        csv_text(csv, student->name);
        for (guint i = 0; i < standings->skills->len; i++)
            csv_points(csv, student->skills[i]);
        csv_end_row(csv);
    }
    return csv;
}

/* Overrides for a grader that cannot see the earlier marks, as on Gradescope. That knows a student
 * by their email address, so that is the id to give. */
static GString *bank_sheet(const Standings *standings)
{
    GString *csv = g_string_new(OVERRIDES_HEADER);
    for (guint s = 0; s < standings->students->len; s++) {
        const TermStudent *student = standings->students->pdata[s];
        const char *id = student->student;
        for (guint i = 0; i < student->ids->len && !strchr(id, '@'); i++)
            id = strchr(student->ids->pdata[i], '@') ? student->ids->pdata[i] : id;
        if (isnan(student->bank_left))
            continue;
        csv_text(csv, id);
        g_string_append_printf(csv, "bank,%g,\n", student->bank_left);
    }
    return csv;
}

/* ---- Documents ---- */

static void add_percent(Document *row, double percent)
{
    document_cell(row, INK_PLAIN, "%s", isnan(percent) ? "-" : points_text(percent).text)
        ->align_right = TRUE;
}

static void add_mark(Document *row, const TermCell *cell)
{
    const char *text = cell->state == CELL_MARKED ? NULL : state_word(cell);
    document_cell(row, cell->is_dropped ? INK_FAINT : INK_PLAIN, cell->is_dropped ? "(%s)" : "%s",
                  text ? text : points_text(cell->percent).text)
        ->align_right = TRUE;
}

static void add_own_marks(Document *page, const Standings *standings, const TermStudent *student)
{
    document_heading(page, "Assignments");
    Document *table = document_table(page, "Assignment|#Percent|Counts towards");
    for (guint g = 0; g < standings->groups->len; g++) {
        const TermGroup *group = group_at(standings, g);
        for (guint n = 0; n < group->members->len; n++) {
            const guint index = g_array_index(group->members, guint, n);
            Document *row = document_add(table, BLOCK_ROW);
            document_cell(row, INK_PLAIN, "%s", standings_assignment_id(standings, index));
            add_mark(row, &student->cells[index]);
            if (student->cells[index].is_dropped)
                document_cell(row, INK_PLAIN, "nothing, as it is dropped");
            else
                document_cell(row, INK_PLAIN, "%s, of weight %g", group->title, group->weight);
        }
    }
}

static char *student_letter(const Standings *standings, const TermStudent *student)
{
    g_autoptr(Document) page = document_new();
    document_line(page, INK_PLAIN, "%s", standings->course->title);
    document_line(page, INK_PLAIN, *student->name ? "Student: %s (%s)" : "Student: %s%s",
                  student->student, student->name);
    if (isnan(student->total))
        document_line(page, INK_PLAIN, "Mark so far: none yet");
    else
        document_line(page, INK_PLAIN, "Mark so far: %s%%", points_text(student->total).text);
    if (!isnan(student->bank_left))
        document_line(page, INK_PLAIN, "Late days left: %g", student->bank_left);
    add_own_marks(page, standings, student);
    document_heading(page, "Skills");
    Document *table = document_table(page, "Skill|#Percent of its points");
    for (guint i = 0; i < standings->skills->len; i++) {
        Document *row = document_add(table, BLOCK_ROW);
        document_cell(row, INK_PLAIN, "%s",
                      course_skill_title(standings->course, standings->skills->pdata[i]));
        add_percent(row, student->skills[i]);
    }
    return document_plain(page, FEEDBACK_WIDTH);
}

/* A table too wide for the page scrolls sideways. Returns it, and in `*titles` its first row. */
static Document *add_wide_table(Document *page, const char *first_titles, Document **titles)
{
    Document *table = document_table(document_element(page, "div class=wide"), first_titles);
    *titles = table->blocks->pdata[0];
    return table;
}

static Document *add_student_row(Document *table, const TermStudent *student)
{
    Document *row = document_add(table, BLOCK_ROW);
    document_span(document_cell(row, INK_PLAIN, "%s", student->student), INK_FAINT, " %s",
                  student->name);
    return row;
}

static void add_marks_table(Document *page, const Standings *standings)
{
    document_markdown(page, "## Marks\nAll are in percent. A mark in brackets is dropped.");
    Document *titles = NULL, *table = add_wide_table(page, "Student|#Term", &titles);
    for (guint i = 0; i < shown_groups(standings); i++)
        document_cell(titles, INK_PLAIN, "%s (%g)", group_at(standings, i)->title,
                      group_at(standings, i)->weight)
            ->align_right = TRUE;
    for (guint i = 0; i < standings->assignments->len; i++)
        document_cell(titles, INK_PLAIN, "%s", standings_assignment_id(standings, i))->align_right =
            TRUE;
    for (guint s = 0; s < standings->students->len; s++) {
        const TermStudent *student = standings->students->pdata[s];
        Document *row = add_student_row(table, student);
        add_percent(row, student->total);
        for (guint i = 0; i < shown_groups(standings); i++)
            add_percent(row, student->groups[i]);
        for (guint i = 0; i < standings->assignments->len; i++)
            add_mark(row, &student->cells[i]);
    }
}

static double skill_mean(const Standings *standings, guint skill)
{
    double sum = 0, count = 0;
    for (guint s = 0; s < standings->students->len; s++) {
        const double percent = ((const TermStudent *)standings->students->pdata[s])->skills[skill];
        sum += isnan(percent) ? 0 : percent;
        count += !isnan(percent);
    }
    return count > 0 ? sum / count : NAN;
}

/* The weaker the standing, the deeper the cell's colour. */
static void add_skill_cell(Document *row, double percent)
{
    add_percent(row, round(percent));
    if (!isnan(percent))
        ((Document *)row->blocks->pdata[row->blocks->len - 1])->element = g_strdup_printf(
            "td class=n style=background:#d9662b%02x", (guint)(1.2 * CLAMP(100 - percent, 0, 100)));
}

static void add_skills_table(Document *page, const Standings *standings)
{
    document_markdown(page,
                      "## Skills\nThe share of the points earned on each skill's exercises and "
                      "labs, in the work that was handed in and before any late penalty.");
    Document *titles = NULL, *table = add_wide_table(page, "Student", &titles);
    Document *means = document_add(table, BLOCK_ROW);
    document_cell(means, INK_BOLD, "Class mean");
    for (guint i = 0; i < standings->skills->len; i++) {
        document_cell(titles, INK_PLAIN, "%s",
                      course_skill_title(standings->course, standings->skills->pdata[i]))
            ->align_right = TRUE;
        add_skill_cell(means, skill_mean(standings, i));
    }
    for (guint s = 0; s < standings->students->len; s++) {
        const TermStudent *student = standings->students->pdata[s];
        Document *row = add_student_row(table, student);
        for (guint i = 0; i < standings->skills->len; i++)
            add_skill_cell(row, student->skills[i]);
    }
}

static char *term_report(const Standings *standings)
{
    g_autoptr(Document) page = document_new();
    document_span(document_element(page, "title"), INK_PLAIN, "%s", standings->course->title);
    document_heading(page, "%s: the term's marks", standings->course->title)->level = 1;
    for (guint i = 0; i < standings->remarks->len; i++)
        document_text(page, INK_PLAIN, "%s", (const char *)standings->remarks->pdata[i]);
    add_marks_table(page, standings);
    add_skills_table(page, standings);
    return html_page(page);
}

/* ---- The folder ---- */

static void put_sheet(FileSet *files, const char *name, GString *csv)
{
    file_set_put_text(files, name, csv->str);
    g_string_free(csv, TRUE);
}

GPtrArray *standings_write(const Standings *standings, const char *folder, GError **error)
{
    g_autoptr(FileSet) files = file_set_new();
    put_sheet(files, "gradebook.csv", gradebook_sheet(standings));
    put_sheet(files, "skills.csv", skills_sheet(standings));
    if (standings->course->term.bank_days > 0)
        put_sheet(files, "bank.csv", bank_sheet(standings));
    g_autofree char *report = term_report(standings);
    file_set_put_text(files, "report.html", report);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < standings->students->len; i++) {
        const TermStudent *student = standings->students->pdata[i];
        g_autofree char *stem = student_file_stem(stems, student->student);
        g_autofree char *name = g_strconcat("feedback/", stem, ".txt", NULL);
        g_autofree char *letter = student_letter(standings, student);
        file_set_put_text(files, name, letter);
    }
    g_mkdir_with_parents(folder, 0700);
    return file_set_update(files, folder, MANIFEST, error);
}
