#include "tui/widgets/pane.h"

void pane_clear(Pane *pane)
{
    g_clear_pointer(&pane->page, page_free);
}

Page *pane_begin(Pane *pane, Rect area)
{
    pane_clear(pane);
    pane->area = area;
    pane->page = page_new(area.width - PANE_BAR_WIDTH);
    return pane->page;
}

void pane_share(Pane *pane, Rect area, const Page *page)
{
    pane_clear(pane);
    pane->area = area;
    pane->page = g_new(Page, 1);
    *pane->page = (Page){ page->width, g_ptr_array_ref(page->lines), page->medium, 0 };
}

static int hidden_rows(const Pane *pane)
{
    return pane->page ? MAX(page_height(pane->page) - pane->area.height, 0) : 0;
}

int pane_top(const Pane *pane)
{
    return CLAMP(pane->top, 0, hidden_rows(pane));
}

gboolean pane_has_more(const Pane *pane)
{
    return pane->top < hidden_rows(pane);
}

void pane_scroll(Pane *pane, int rows)
{
    pane->top = pane_top(pane) + rows;
    pane->top = pane_top(pane);
}

void pane_reveal(Pane *pane, int first, int last)
{
    pane->top = MIN(MAX(pane_top(pane), last - pane->area.height + 1), first);
}

static void draw_bar(const Pane *pane, Canvas canvas, int hidden)
{
    const int x = canvas.width - 1, track = canvas.height - 2;
    const int length = MAX(track * canvas.height / (canvas.height + hidden), 1);
    const int start = (track - length) * pane_top(pane) / hidden;
    canvas_fill(canvas, (Rect){ x, 0, 1, canvas.height }, INK_FAINT, "│");
    canvas_fill(canvas, (Rect){ x, 1 + start, 1, length }, INK_FAINT, "┃");
    if (pane_top(pane) > 0)
        canvas_text(canvas, x, 0, INK_ACCENT, "▲");
    if (pane_has_more(pane))
        canvas_text(canvas, x, canvas.height - 1, INK_ACCENT, "▼");
}

void pane_draw(const Pane *pane, Canvas canvas)
{
    if (!pane->page)
        return;
    const Canvas area = canvas_part(canvas, pane->area);
    const int top = pane_top(pane);
    for (int y = 0; y < area.height && top + y < page_height(pane->page); y++)
        canvas_rich(area, 0, y, page_at(pane->page, top + y));
    const int hidden = hidden_rows(pane);
    if (hidden > 0 && area.height > 0)
        draw_bar(pane, area, hidden);
}
