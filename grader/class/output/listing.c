#include "grader/class/output/listing.h"

#include "grader/lab/report/report_json.h"
#include "toolchain/gather.h"

#include <string.h>

enum { WHOLE_LINES = 400, CONTEXT_LINES = 10, MOST_COLUMNS = 300 };

void listing_add_note(cJSON *kernel, guint line, const char *label, const char *text)
{
    cJSON *notes = json_member(kernel, "notes");
    cJSON *note = json_append_object(notes ? notes : cJSON_AddArrayToObject(kernel, "notes"));
    json_add_number(note, "line", line);
    json_add_text(note, "label", label);
    json_add_text(note, "text", text);
}

/* A note on a line past the end counts as one on the whole file. */
static guint line_of(const cJSON *note, guint n_lines)
{
    const double line = json_number(note, "line", 0);
    return line >= 1 && line <= n_lines ? (guint)line : 0;
}

static void write_notes(Document *listing, const cJSON *notes, guint line, guint n_lines, Ink marks)
{
    const cJSON *note = NULL;
    cJSON_ArrayForEach (note, notes) {
        if (line_of(note, n_lines) != line)
            continue;
        const char *label = json_text(note, "label");
        const Ink ink = g_str_equal(label, "comment")   ? INK_ACCENT
                        : g_str_equal(label, "warning") ? INK_WARN
                                                        : INK_BAD;
        Document *item = document_item(listing, ink | INK_BOLD, "     %s ", line ? "^" : "*");
        item->marks = marks;
        item->element = g_strdup(ink == INK_BAD ? "div class=fault" : "div class=note");
        document_span(item, ink | INK_BOLD, "%s: ", label);
        document_span(item, INK_PLAIN, "%s", json_text(note, "text"));
    }
}

static gboolean is_emphasised(const ListingStyle *style, guint line)
{
    return style->emphasised && g_hash_table_contains(style->emphasised, GUINT_TO_POINTER(line));
}

static gboolean is_shown(const ListingStyle *style, const cJSON *notes, guint line, guint n_lines)
{
    gboolean is_near = line <= WHOLE_LINES || is_emphasised(style, line);
    const cJSON *note = NULL;
    cJSON_ArrayForEach (note, notes)
        is_near |= ABS((int)line_of(note, n_lines) - (int)line) <= CONTEXT_LINES;
    return is_near;
}

static void write_line(Document *listing, const char *text, guint number, gboolean stands_out,
                       gboolean on_screen)
{
    g_autofree char *start = g_strndup(text, MOST_COLUMNS);
    Document *line =
        on_screen ? document_add(document_item(listing, INK_FAINT, "%4u | ", number), BLOCK_LINE)
                  : document_line(listing, INK_FAINT, "%4u | ", number);
    document_span(line, stands_out ? INK_BOLD : INK_PLAIN, "%s%s", g_strchomp(start),
                  strlen(text) > MOST_COLUMNS ? "..." : "");
    line->element = stands_out ? g_strdup("pre class=marked") : NULL;
}

void listing_write(Document *document, const cJSON *kernel, ListingStyle style)
{
    const char *source = json_text(kernel, "source");
    const cJSON *notes = style.has_notes ? json_member(kernel, "notes") : NULL;
    g_autoptr(GArray) files = gather_files(source);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    const guint n_lines = g_strv_length(lines) - (guint)g_str_has_suffix(source, "\n");
    Document *listing = document_element(document, "div class=listing");
    write_notes(listing, notes, 0, n_lines, 0);
    gboolean was_shown = TRUE;
    for (guint line = 1; line <= n_lines; line++) {
        const gboolean shows = is_shown(&style, notes, line, n_lines);
        if (was_shown && !shows)
            document_line(listing, INK_FAINT, "     ...");
        was_shown = shows;
        guint own = line;
        gather_place(files, &own);
        if (!shows)
            continue;
        gboolean has_note = FALSE;
        const cJSON *note = NULL;
        cJSON_ArrayForEach (note, notes)
            has_note |= line_of(note, n_lines) == line;
        write_line(listing, lines[line - 1], own, has_note || is_emphasised(&style, line),
                   style.on_screen);
        write_notes(listing, notes, line, n_lines, style.note_marks);
    }
}
