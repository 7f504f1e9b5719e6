/* Fits the lab on the screen: three tabs, or on a wide screen all three at once. */
#include "tui/screens/lab.h"

enum { WIDE_FROM = 150, WIDE_HEIGHT = 30, SIDE_WIDTH = 84, GUTTER = 2 };

static const char *const tab_names[] = { "Task", "Source", "Result" };

static int row_of(const LabScreen *screen, int line)
{
    return g_array_index(screen->line_rows, int, line - 1);
}

static void lay_out_source(LabScreen *screen, Rect area)
{
    Pane *pane = &screen->view.panes[LAB_SOURCE];
    lab_make_listing(screen, area.width - 1 - PANE_BAR_WIDTH);
    const int titles = rich_width(screen->margin_titles) > 0;
    pane_share(pane, (Rect){ area.x + 1, area.y + titles, area.width - 1, area.height - titles },
               screen->listing);
    screen->line = CLAMP(screen->line, 1, (int)screen->line_rows->len - 1);
    const int context = MIN(area.height / 4, 4);
    if (screen->follow)
        pane_reveal(pane, row_of(screen, screen->line) - context,
                    row_of(screen, screen->line + 1) + context - 1);
    screen->follow = FALSE;
}

static void lay_out_task(LabScreen *screen, Rect area)
{
    Pane *pane = &screen->view.panes[LAB_TASK];
    lab_text_task(screen, pane_begin(pane, area));
    if (screen->wide)
        pane->area.height = MIN(page_height(pane->page), area.height);
    if (screen->follow_hint)
        pane_scroll(pane, page_height(pane->page));
    screen->follow_hint = FALSE;
}

void lab_layout(View *view, int width, int height)
{
    LabScreen *screen = (LabScreen *)view;
    screen->wide = width >= WIDE_FROM && height >= WIDE_HEIGHT;
    view->focus = (int)screen->tab;
    for (int i = 0; i < LAB_TABS; i++)
        pane_clear(&view->panes[i]);

    Rect text = reading_area(width, height - 1);
    text.y = 1;
    if (screen->wide) {
        const int side = MIN(SIDE_WIDTH, width * 9 / 20), x = width - side;
        lay_out_source(screen, (Rect){ 0, 1, x - GUTTER, height - 1 });
        lay_out_task(screen, (Rect){ x, 1, side, height * 2 / 5 });
        const int y = view->panes[LAB_TASK].area.height + 3;
        lab_text_result(screen,
                        pane_begin(&view->panes[LAB_RESULT], (Rect){ x, y, side, height - y }));
    } else if (screen->tab == LAB_SOURCE) {
        lay_out_source(screen, (Rect){ 0, 1, width, height - 1 });
    } else if (screen->tab == LAB_TASK) {
        lay_out_task(screen, text);
    } else {
        lab_text_result(screen, pane_begin(&view->panes[LAB_RESULT], text));
    }
}

static int draw_tab(const LabScreen *screen, Canvas canvas, int x, int y, LabTab tab)
{
    const Ink ink = tab == screen->tab ? INK_ACCENT | INK_BOLD | INK_REVERSE : INK_PLAIN;
    return canvas_text(canvas, x, y, ink | INK_TAG(LAB_TAG_TAB + tab), " %d %s ", tab + 1,
                       tab_names[tab]);
}

static void draw_cursor(const LabScreen *screen, Canvas canvas)
{
    const Pane *pane = &screen->view.panes[LAB_SOURCE];
    const int y = row_of(screen, screen->line) - pane_top(pane);
    canvas_rich(canvas, pane->area.x, 1, screen->margin_titles);
    if (y >= 0 && y < pane->area.height)
        canvas_text(canvas, 0, pane->area.y + y, INK_ACCENT | INK_BOLD | INK_REVERSE, "▸");
}

void lab_draw(const View *view, Canvas canvas)
{
    const LabScreen *screen = (const LabScreen *)view;
    const Rect result = view->panes[LAB_RESULT].area;
    const int status_row = screen->wide ? result.y - 1 : 0;
    canvas_rule(canvas, 0, NULL);
    if (screen->wide) {
        canvas_rule(canvas_part(canvas, (Rect){ result.x, status_row, result.width, 1 }), 0, NULL);
        draw_tab(screen, canvas, 1, 0, LAB_SOURCE);
        draw_tab(screen, canvas, result.x, 0, LAB_TASK);
        draw_tab(screen, canvas, result.x, status_row, LAB_RESULT);
    }
    for (int tab = 0, x = 1; tab < LAB_TABS && !screen->wide; tab++)
        x = draw_tab(screen, canvas, x, 0, (LabTab)tab);

    g_autoptr(Rich) status = rich_of(INK_PLAIN, " ");
    lab_text_status(screen, status);
    rich_add(status, INK_PLAIN, " ");
    canvas_rich(canvas, MAX(canvas.width - rich_width(status) - 1, 30), status_row, status);
    if (view->panes[LAB_SOURCE].page)
        draw_cursor(screen, canvas);
}
