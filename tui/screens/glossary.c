/* The glossary: a list of terms that typing narrows, beside the entry of the one selected. The
 * terms of the screen that it was opened from come first. */
#include "tui/screens/screens.h"

#include <string.h>

enum { DO_LESSON, DO_DOWN, DO_UP };
enum { PANE_ENTRY, PANE_TERMS, PANE_TYPING };
enum { LIST_WIDTH = 28, TYPING_ROWS = 2, TAG_ROW = 1 };

typedef struct {
    View view;
    Library *library;
    const Glossary *glossary;
    GPtrArray *nearby; /* the entries marked on the screen beneath, in their order there */
    GPtrArray *listed; /* the entries in the list; the first `n_nearby` have their own heading */
    guint n_nearby;
    int selected;
    gboolean follow; /* scroll to the selection */
} GlossaryScreen;

/* NULL when nothing matches what was typed. */
static const GlossaryEntry *selected_entry(const GlossaryScreen *screen)
{
    return screen->listed->len ? screen->listed->pdata[screen->selected] : NULL;
}

static void select_row(GlossaryScreen *screen, int row)
{
    screen->selected = CLAMP(row, 0, MAX((int)screen->listed->len - 1, 0));
    screen->view.panes[PANE_ENTRY].top = 0;
    screen->follow = TRUE;
}

static gboolean has_form_with(const GlossaryEntry *entry, const char *typed)
{
    for (char **form = entry->forms; *form; form++)
        if (strcasestr(*form, typed))
            return TRUE;
    return FALSE;
}

/* Lists the entries that have what was typed, or else the one that it misspells. */
static void list_terms(View *view)
{
    GlossaryScreen *screen = (GlossaryScreen *)view;
    g_autofree char *typed = g_strstrip(g_strdup(line_editor_text(view->editor)));
    const char *nearest = glossary_suggest(screen->glossary, typed);
    const GlossaryEntry *meant = glossary_find(screen->glossary, typed);
    if (!meant && nearest && *typed)
        meant = glossary_find(screen->glossary, nearest);
    g_ptr_array_set_size(screen->listed, 0);
    if (!*typed)
        g_ptr_array_extend(screen->listed, screen->nearby, NULL, NULL);
    screen->n_nearby = screen->listed->len;
    for (guint i = 0; i < glossary_count(screen->glossary); i++)
        if (has_form_with(glossary_entry(screen->glossary, i), typed))
            g_ptr_array_add(screen->listed, (gpointer)glossary_entry(screen->glossary, i));
    guint row = 0;
    if (meant && !g_ptr_array_find(screen->listed, meant, &row) && !screen->listed->len)
        g_ptr_array_add(screen->listed, (gpointer)meant);
    select_row(screen, (int)row);
}

static void select_entry(GlossaryScreen *screen, const GlossaryEntry *entry)
{
    guint row = 0;
    line_editor_set(screen->view.editor, "");
    list_terms(&screen->view);
    g_ptr_array_find(screen->listed, entry, &row);
    select_row(screen, (int)row);
}

static const Item *first_use(const GlossaryScreen *screen)
{
    const GlossaryEntry *entry = selected_entry(screen);
    return entry ? library_first_use(screen->library, entry) : NULL;
}

static void glossary_update(View *view, int action)
{
    GlossaryScreen *screen = (GlossaryScreen *)view;
    if (action != DO_LESSON) {
        select_row(screen, screen->selected + (action == DO_DOWN ? 1 : -1));
        return;
    }
    Reading *reading = lesson_look_up(view->app, first_use(screen));
    if (reading)
        reading_find_term(reading, selected_entry(screen));
}

static gboolean glossary_offers(const View *view, int action)
{
    return action != DO_LESSON || first_use((const GlossaryScreen *)view);
}

static void glossary_click(View *view, int tag)
{
    GlossaryScreen *screen = (GlossaryScreen *)view;
    if (tag_term(tag) >= 0)
        select_entry(screen, glossary_entry(screen->glossary, (guint)tag_term(tag)));
    else
        select_row(screen, tag - TAG_ROW);
}

static void lay_out_terms(GlossaryScreen *screen, Rect area)
{
    Pane *pane = &screen->view.panes[PANE_TERMS];
    Page *page = pane_begin(pane, area);
    int selected_row = 0;
    for (guint i = 0; i < screen->listed->len; i++) {
        if (screen->n_nearby && (i == 0 || i == screen->n_nearby)) {
            page_gap(page);
            page_text(page, INK_ACCENT | INK_BOLD, "%s", i ? "All terms" : "On this page");
        }
        const gboolean selected = (int)i == screen->selected;
        selected_row = selected ? page_height(page) : selected_row;
        Rich *line = page_line(page);
        rich_addf(line, INK_PLAIN, "%s %s", selected ? "▸" : " ",
                  ((const GlossaryEntry *)screen->listed->pdata[i])->term);
        rich_fit(line, page->width);
        rich_mark(line, 0, INK_TAG(TAG_ROW + i) | (selected ? INK_REVERSE : 0));
    }
    if (screen->follow)
        pane_reveal(pane, selected_row - 1, selected_row + 1);
    screen->follow = FALSE;
}

static void write_entry(const GlossaryScreen *screen, Document *document)
{
    const GlossaryEntry *entry = selected_entry(screen);
    if (!entry) {
        document_text(document, INK_FAINT,
                      "No term has that in it. / on the map searches the lessons.");
        return;
    }
    g_autofree gboolean *seen = g_new0(gboolean, glossary_count(screen->glossary));
    seen[entry->index] = TRUE;
    glossary_mark(screen->glossary, library_write_entry(screen->library, document, entry), TAG_TERM,
                  seen);
}

static void glossary_layout(View *view, int width, int height)
{
    GlossaryScreen *screen = (GlossaryScreen *)view;
    const Rect all = reading_area(width, height);
    const int list = MIN(LIST_WIDTH, all.width / 3), rows = height - TYPING_ROWS;
    dialog_add_editor(pane_begin(&view->panes[PANE_TYPING], (Rect){ all.x, 0, all.width, 1 }),
                      view->editor, "type to find a term");
    lay_out_terms(screen, (Rect){ all.x, TYPING_ROWS, list, rows });
    g_autoptr(Document) document = document_new();
    write_entry(screen, document);
    const Rect entry = { all.x + list + 2, TYPING_ROWS, all.width - list - 2, rows };
    page_add(pane_begin(&view->panes[PANE_ENTRY], entry), document);
}

static void glossary_clear(View *view)
{
    line_editor_free(view->editor);
    g_ptr_array_unref(((GlossaryScreen *)view)->nearby);
    g_ptr_array_unref(((GlossaryScreen *)view)->listed);
}

static const Binding glossary_keys[] = {
    { "Down Tab", DO_DOWN, "the next term", "move", "Up/Down" },
    { "Up Shift-Tab", DO_UP, "the term before", NULL, NULL },
    { "Enter", DO_LESSON, "the lesson that first uses it", "its lesson", NULL },
};

static const ViewOps glossary_ops = {
    .about = "Type to narrow the list. An underlined word in an entry is a term too: click it.",
    VIEW_KEYS(glossary_keys),
    .update = glossary_update,
    .offers = glossary_offers,
    .edited = list_terms,
    .click = glossary_click,
    .layout = glossary_layout,
    .clear = glossary_clear,
};

/* Adds the terms marked in a pane to the nearby ones. Returns the first that is in view, or else
 * the last above that; NULL if there is neither. */
static const GlossaryEntry *gather_nearby(GlossaryScreen *screen, const Pane *pane)
{
    const GlossaryEntry *nearest = NULL;
    gboolean is_in_view = FALSE;
    for (int row = 0; pane->page && row < page_height(pane->page); row++) {
        const Rich *line = page_at(pane->page, row);
        for (int i = 0; i < rich_width(line); i++) {
            const int term = tag_term(TAG_OF(rich_cells(line)[i].ink));
            const GlossaryEntry *entry = term < 0 ? NULL : glossary_entry(screen->glossary, term);
            if (!entry || g_ptr_array_find(screen->nearby, entry, NULL))
                continue;
            g_ptr_array_add(screen->nearby, (gpointer)entry);
            if (!is_in_view && row < pane_top(pane) + pane->area.height)
                nearest = entry;
            is_in_view |= row >= pane_top(pane);
        }
    }
    return nearest;
}

gboolean glossary_is_offered(const App *app)
{
    const Glossary *glossary = library_glossary(study_library(app->study), NULL);
    return glossary && glossary_count(glossary);
}

void glossary_open(const View *over, int term)
{
    g_autoptr(GError) error = NULL;
    Library *library = study_library(over->app->study);
    const Glossary *glossary = library_glossary(library, &error);
    if (!glossary) {
        app_fail(over->app, error);
        return;
    }
    if (!glossary_count(glossary)) {
        app_notice(over->app, INK_PLAIN, "This course has no glossary.");
        return;
    }
    GlossaryScreen *screen = view_open(over->app, &glossary_ops, sizeof *screen, "Glossary");
    screen->view.editor = line_editor_new();
    screen->library = library;
    screen->glossary = glossary;
    screen->nearby = g_ptr_array_new();
    screen->listed = g_ptr_array_new();
    const GlossaryEntry *entry = term < 0 ? NULL : glossary_entry(glossary, (guint)term);
    for (int i = 0; i < VIEW_PANES; i++) {
        const GlossaryEntry *nearest = gather_nearby(screen, &over->panes[i]);
        entry = entry ? entry : nearest;
    }
    select_entry(screen, entry);
}
