#include "tui/term/canvas.h"

gboolean rect_holds(Rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

Canvas canvas_new(int width, int height)
{
    const Canvas canvas = { g_new(Cell, (gsize)width * height), width, width, height };
    for (int i = 0; i < width * height; i++)
        canvas.cells[i] = (Cell){ ' ', INK_PLAIN };
    return canvas;
}

void canvas_clear(Canvas *canvas)
{
    g_free(canvas->cells);
    *canvas = (Canvas){ 0 };
}

Cell *canvas_at(Canvas canvas, int x, int y)
{
    const Rect whole = { 0, 0, canvas.width, canvas.height };
    return rect_holds(whole, x, y) ? &canvas.cells[y * canvas.stride + x] : NULL;
}

Canvas canvas_part(Canvas canvas, Rect rect)
{
    Cell *corner = canvas_at(canvas, rect.x, rect.y);
    if (!corner)
        return (Canvas){ 0 };
    return (Canvas){ corner, canvas.stride, CLAMP(rect.width, 0, canvas.width - rect.x),
                     CLAMP(rect.height, 0, canvas.height - rect.y) };
}

int canvas_rich(Canvas canvas, int x, int y, const Rich *rich)
{
    for (int i = MAX(-x, 0); i < rich_width(rich) && x + i < canvas.width; i++) {
        Cell *cell = canvas_at(canvas, x + i, y);
        if (!cell)
            break;
        *cell = rich_cells(rich)[i];
        if (cell->c == '\n')
            cell->c = ' ';
    }
    return x + rich_width(rich);
}

int canvas_text(Canvas canvas, int x, int y, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(Rich) rich = rich_of(ink, text);
    return canvas_rich(canvas, x, y, rich);
}

void canvas_fill(Canvas canvas, Rect rect, Ink ink, const char *glyph)
{
    g_autoptr(Rich) row = rich_new();
    rich_repeat(row, ink, glyph, rect.width);
    for (int y = 0; y < rect.height; y++)
        canvas_rich(canvas, rect.x, rect.y + y, row);
}

void canvas_rule(Canvas canvas, int y, const char *title)
{
    canvas_fill(canvas, (Rect){ 0, y, canvas.width, 1 }, INK_FAINT, "─");
    if (title)
        canvas_text(canvas, 1, y, INK_BOLD, " %s ", title);
}

void canvas_box(Canvas canvas, Rect rect, const char *title)
{
    const Canvas box = canvas_part(canvas, rect);
    const int right = box.width - 1, bottom = box.height - 1;
    canvas_fill(box, (Rect){ 0, 0, box.width, box.height }, INK_ACCENT, "─");
    canvas_fill(box, (Rect){ 0, 1, box.width, bottom - 1 }, INK_ACCENT, "│");
    canvas_fill(box, (Rect){ 1, 1, right - 1, bottom - 1 }, INK_PLAIN, " ");
    canvas_text(box, 2, 0, INK_BOLD, " %s ", title);
    canvas_text(box, 0, 0, INK_ACCENT, "╭");
    canvas_text(box, right, 0, INK_ACCENT, "╮");
    canvas_text(box, 0, bottom, INK_ACCENT, "╰");
    canvas_text(box, right, bottom, INK_ACCENT, "╯");
}

void canvas_mute(Canvas canvas, gboolean fade)
{
    for (int y = 0; y < canvas.height; y++)
        for (int x = 0; x < canvas.width; x++) {
            Ink *ink = &canvas.cells[y * canvas.stride + x].ink;
            *ink = fade ? INK_FAINT : *ink & (INK_CURSOR - 1);
        }
}
