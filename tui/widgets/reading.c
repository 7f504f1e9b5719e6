#include "tui/widgets/reading.h"

#include "course/lesson.h"

enum { TAG_NUMBER_MASK = TAG_DRAWING - 1, ROWS_ABOVE_MATCH = 3 };

struct Reading {
    Document *document;
    GPtrArray *drawings; /* the blocks that have several steps */
    gboolean seeks_match;
};

/* A drawing's tag is even, which leaves room for TAG_STEP_BACK. */
static void collect_drawings(Reading *reading, Document *block)
{
    if (block->kind == BLOCK_STEPS && block->blocks && block->blocks->len > 1) {
        block->step = 1;
        block->marks = INK_TAG(TAG_DRAWING + 2 * reading->drawings->len);
        g_ptr_array_add(reading->drawings, block);
    }
    for (guint i = 0; block->blocks && i < block->blocks->len; i++)
        collect_drawings(reading, block->blocks->pdata[i]);
}

void reading_mark_terms(Library *library, Document *document)
{
    const Glossary *glossary = library_glossary(library, NULL);
    if (glossary)
        glossary_mark(glossary, document, TAG_TERM, NULL);
}

Reading *reading_new(Library *library, const char *text)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){ document_new(), g_ptr_array_new(), FALSE };
    lesson_write(reading->document, text);
    collect_drawings(reading, reading->document);
    reading_mark_terms(library, reading->document);
    return reading;
}

void reading_free(Reading *reading)
{
    if (!reading)
        return;
    document_free(reading->document);
    g_ptr_array_unref(reading->drawings);
    g_free(reading);
}

int tag_term(int tag)
{
    return tag & TAG_TERM ? tag & TAG_NUMBER_MASK : -1;
}

/* The tag of the first cell in a row that has `bit` in it, or 0. */
static int tag_in_row(const Page *page, int row, int bit)
{
    const Rich *line = page_at(page, row);
    for (int i = 0; i < rich_width(line); i++)
        if (TAG_OF(rich_cells(line)[i].ink) & bit)
            return TAG_OF(rich_cells(line)[i].ink);
    return 0;
}

/* ---- Going to a match ---- */

void reading_add(Reading *reading, Pane *pane)
{
    page_gap(pane->page);
    page_add(pane->page, reading->document);
    for (int row = 0; reading->seeks_match && row < page_height(pane->page); row++)
        if (tag_in_row(pane->page, row, TAG_MATCH)) {
            pane->top = row < pane->area.height / 2 ? 0 : row - ROWS_ABOVE_MATCH;
            break;
        }
    reading->seeks_match = FALSE;
}

/* If `passage` is a caption, turns its drawing to that step. */
static void turn_to(const Reading *reading, const Document *passage)
{
    for (guint i = 0; i < reading->drawings->len; i++) {
        Document *steps = reading->drawings->pdata[i];
        for (guint step = 0; step < steps->blocks->len; step++)
            if (g_ptr_array_find(((Document *)steps->blocks->pdata[step])->blocks, passage, NULL))
                steps->step = (int)step + 1;
    }
}

void reading_find(Reading *reading, const char *query, const char *passage)
{
    g_autoptr(GPtrArray) blocks = search_passages(reading->document);
    for (guint i = 0; i < blocks->len; i++) {
        g_autofree char *text = search_passage_text(blocks->pdata[i]);
        const gboolean is_aim = !reading->seeks_match && g_str_equal(text, passage);
        search_mark(blocks->pdata[i], query, INK_REVERSE | (is_aim ? INK_TAG(TAG_MATCH) : 0));
        if (is_aim)
            turn_to(reading, blocks->pdata[i]);
        reading->seeks_match |= is_aim;
    }
}

void reading_find_term(Reading *reading, const GlossaryEntry *entry)
{
    g_autoptr(GPtrArray) blocks = search_passages(reading->document);
    for (guint i = 0; i < blocks->len; i++) {
        const GArray *spans = ((Document *)blocks->pdata[i])->spans;
        for (guint k = 0; k < spans->len; k++) {
            Ink *ink = &g_array_index(spans, TextSpan, k).ink;
            if (tag_term(TAG_OF(*ink)) == (int)entry->index)
                *ink |= INK_REVERSE | INK_TAG(TAG_MATCH);
        }
    }
    reading->seeks_match = TRUE;
}

/* ---- Stepping the drawings ---- */

typedef struct {
    int first, last;
} Rows;

static guint drawing_of(int tag)
{
    return (guint)(tag & TAG_NUMBER_MASK) / 2;
}

static Rows rows_of(const Page *page, guint drawing)
{
    Rows rows = { -1, -1 };
    for (int row = 0; row < page_height(page); row++) {
        const int tag = tag_in_row(page, row, TAG_DRAWING);
        if (tag && drawing_of(tag) == drawing)
            rows = (Rows){ rows.first < 0 ? row : rows.first, row };
    }
    return rows;
}

/* A drawing is in view when its title is, or else half of it. */
static gboolean is_in_view(const Pane *pane, Rows rows)
{
    const int top = pane_top(pane), bottom = top + pane->area.height - 1;
    return rows.first <= bottom && (rows.first + rows.last) / 2 >= top;
}

gboolean reading_has_steps(const Reading *reading)
{
    return reading->drawings->len > 0;
}

gboolean reading_shows_steps(const Reading *reading, const Pane *pane)
{
    for (guint i = 0; pane->page && i < reading->drawings->len; i++)
        if (is_in_view(pane, rows_of(pane->page, i)))
            return TRUE;
    return FALSE;
}

static gboolean step_drawing(Document *steps, int direction)
{
    const int before = steps->step;
    steps->step = CLAMP(before + direction, 1, (int)steps->blocks->len);
    return steps->step != before;
}

/* Of several drawings in view, the first that has another step takes it; going back, the last. One
 * that has only just come onto the screen is first shown whole, so that no step goes unseen. */
void reading_step(Reading *reading, Pane *pane, int direction)
{
    const guint count = pane->page ? reading->drawings->len : 0;
    const gboolean any_in_view = reading_shows_steps(reading, pane);
    for (guint k = 0; k < count; k++) {
        const guint i = direction > 0 ? k : count - 1 - k;
        const Rows rows = rows_of(pane->page, i);
        const int top = pane_top(pane);
        const gboolean peeps =
            rows.first > top && (rows.first + rows.last) / 2 >= top + pane->area.height;
        gboolean chosen = (rows.first >= top) == (direction > 0) || k + 1 == count;
        if (any_in_view)
            chosen =
                is_in_view(pane, rows) &&
                ((peeps && direction > 0) || step_drawing(reading->drawings->pdata[i], direction));
        if (chosen) {
            pane_reveal(pane, rows.first, rows.last);
            return;
        }
    }
}

void reading_click(Reading *reading, int tag)
{
    if (tag & TAG_DRAWING && drawing_of(tag) < reading->drawings->len)
        step_drawing(reading->drawings->pdata[drawing_of(tag)], tag & TAG_STEP_BACK ? -1 : 1);
}
