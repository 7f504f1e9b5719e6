/* Searches the lessons and the glossary as the learner types. */
#include "tui/screens/screens.h"

enum { DO_OPEN, DO_DOWN, DO_UP, DO_PAGE_DOWN, DO_PAGE_UP };
enum { PANE_HITS, PANE_TYPING };
enum { TYPING_ROWS = 2, HIT_ROWS = 2, CONTEXT_INDENT = 4, TAG_HIT = 1 };

typedef struct {
    View view;
    GArray *hits; /* of SearchHit */
    int selected;
    gboolean follow; /* scroll to the selection */
} SearchScreen;

static void select_hit(SearchScreen *screen, int index)
{
    screen->selected = CLAMP(index, 0, MAX((int)screen->hits->len - 1, 0));
    screen->follow = TRUE;
}

static void search_again(View *view)
{
    SearchScreen *screen = (SearchScreen *)view;
    g_clear_pointer(&screen->hits, g_array_unref);
    screen->hits = library_search(study_library(view->app->study), line_editor_text(view->editor));
    select_hit(screen, 0);
}

static void open_hit(SearchScreen *screen)
{
    const SearchHit *hit = &g_array_index(screen->hits, SearchHit, screen->selected);
    Reading *reading = hit->item ? lesson_look_up(screen->view.app, hit->item) : NULL;
    if (reading)
        reading_find(reading, line_editor_text(screen->view.editor), hit->passage);
    if (hit->entry)
        glossary_open(&screen->view, (int)hit->entry->index);
}

static void search_update(View *view, int action)
{
    SearchScreen *screen = (SearchScreen *)view;
    const int screenful = MAX(view->panes[PANE_HITS].area.height / HIT_ROWS - 1, 1);
    const int moves[] = { 0, 1, -1, screenful, -screenful };
    select_hit(screen, screen->selected + moves[action]);
    if (action == DO_OPEN)
        open_hit(screen);
}

static gboolean search_offers(const View *view, G_GNUC_UNUSED int action)
{
    return ((const SearchScreen *)view)->hits->len > 0;
}

static void search_click(View *view, int tag)
{
    select_hit((SearchScreen *)view, tag - TAG_HIT);
    if (search_offers(view, DO_OPEN))
        open_hit((SearchScreen *)view);
}

static void add_hit(const SearchScreen *screen, Page *page, int index)
{
    const SearchHit *hit = &g_array_index(screen->hits, SearchHit, index);
    const char *query = line_editor_text(screen->view.editor);
    const int top = page_height(page);
    Rich *title = page_line(page);
    rich_addf(title, INK_BOLD, "%s %s", index == screen->selected ? "▸" : " ", hit->title);
    rich_addf(title, INK_FAINT, "  %s", hit->item ? hit->item->unit->title : "Glossary");
    rich_fit(title, page->width);
    if (index == screen->selected)
        rich_select(title);

    g_autofree char *context = search_context(hit, query, page->width - CONTEXT_INDENT);
    g_autoptr(Document) document = document_new();
    search_mark(document_text(document_indent(document, CONTEXT_INDENT), INK_PLAIN, "%s", context),
                query, INK_WARN | INK_BOLD);
    page_add(page, document);
    page_mark(page, top, INK_TAG(TAG_HIT + index));
}

static void add_advice(const View *view, Page *page)
{
    const char *query = line_editor_text(view->editor);
    const Glossary *glossary = library_glossary(study_library(view->app->study), NULL);
    const char *nearest = glossary && *query ? glossary_suggest(glossary, query) : NULL;
    if (!*query)
        page_text(page, INK_FAINT,
                  "Finds the lessons and glossary entries that have all your words.");
    else if (nearest)
        page_text(page, INK_PLAIN, "Nothing matches. Did you mean \"%s\"?", nearest);
    else
        page_text(page, INK_PLAIN, "Nothing matches.");
}

static void search_layout(View *view, int width, int height)
{
    SearchScreen *screen = (SearchScreen *)view;
    const Rect all = reading_area(width, height);
    Page *typing =
        pane_begin(&view->panes[PANE_TYPING], (Rect){ all.x, 0, all.width, TYPING_ROWS });
    dialog_add_editor(typing, view->editor, "words to find");
    if (screen->hits->len)
        page_text(typing, INK_FAINT, "  %u found", screen->hits->len);
    Pane *pane = &view->panes[PANE_HITS];
    Page *page = pane_begin(pane, (Rect){ all.x, TYPING_ROWS, all.width, height - TYPING_ROWS });
    int first = 0, last = 0;
    for (int i = 0; i < (int)screen->hits->len; i++) {
        first = i == screen->selected ? page_height(page) : first;
        add_hit(screen, page, i);
        last = i == screen->selected ? page_height(page) - 1 : last;
    }
    if (!screen->hits->len)
        add_advice(view, page);
    if (screen->follow)
        pane_reveal(pane, first, last);
    screen->follow = FALSE;
}

static void search_clear(View *view)
{
    line_editor_free(view->editor);
    g_array_unref(((SearchScreen *)view)->hits);
}

static const Binding search_keys[] = {
    { "Enter", DO_OPEN, "open the lesson at the match, or the glossary entry", "open", NULL },
    { "Down Tab", DO_DOWN, "the next result", "move", "Up/Down" },
    { "Up Shift-Tab", DO_UP, "the result before", NULL, NULL },
    { "PgDn", DO_PAGE_DOWN, "a page down", NULL, NULL },
    { "PgUp", DO_PAGE_UP, "a page up", NULL, NULL },
};

static const ViewOps search_ops = {
    .about = "The start of a word is enough: `coal` finds \"coalescing\".",
    VIEW_KEYS(search_keys),
    .update = search_update,
    .offers = search_offers,
    .edited = search_again,
    .click = search_click,
    .layout = search_layout,
    .clear = search_clear,
};

void search_open(App *app)
{
    SearchScreen *screen = view_open(app, &search_ops, sizeof *screen, "Search");
    screen->view.editor = line_editor_new();
    screen->view.types_prose = TRUE;
    search_again(&screen->view);
}
