#include "tui/widgets/plot.h"

#include <math.h>

/* A Braille character is two dots by four. */
enum { DOTS_ACROSS = 2, DOTS_DOWN = 4, BRAILLE = 0x2800, TICK_COLUMNS = 7, MOST_TICKS = 64 };
static const guint8 dot_bits[DOTS_DOWN][DOTS_ACROSS] = {
    { 1, 8 }, { 2, 16 }, { 4, 32 }, { 64, 128 }
};

static double fraction(const Axis *axis, double value)
{
    const double along = axis->step > 0 ? (value - axis->low) / (axis->high - axis->low)
                                        : log(value / axis->low) / log(axis->high / axis->low);
    return along > 0 ? MIN(along, 1) : 0;
}

static int dot_x(const Plot *plot, double x)
{
    return (int)lround(fraction(&plot->x, x) * (plot->field.width * DOTS_ACROSS - 1));
}

static int dot_y(const Plot *plot, double y)
{
    return (int)lround((1 - fraction(&plot->y, y)) * (plot->field.height * DOTS_DOWN - 1));
}

/* FALSE past the last tick. */
static gboolean tick(const Axis *axis, int index, double *value)
{
    *value = axis->step > 0 ? (ceil(axis->low / axis->step) + index) * axis->step
                            : pow(10, ceil(log10(axis->low)) + index);
    return index < MOST_TICKS && *value <= axis->high * (1 + 1e-9);
}

Plot plot_begin(Canvas canvas, Axis x, Axis y)
{
    const Rect field = { TICK_COLUMNS, 1, canvas.width - TICK_COLUMNS - 1, canvas.height - 3 };
    const Plot plot = { canvas_part(canvas, field), x, y };
    const int base = field.y + field.height;
    canvas_text(canvas, 0, 0, INK_FAINT, "%s", y.title);
    canvas_fill(canvas, (Rect){ field.x - 1, field.y, 1, field.height }, INK_FAINT, "│");
    canvas_fill(canvas, (Rect){ field.x, base, field.width, 1 }, INK_FAINT, "─");
    canvas_text(canvas, field.x - 1, base, INK_FAINT, "└");

    double value = 0;
    for (int i = 0; tick(&y, i, &value); i++)
        canvas_text(canvas, 0, field.y + dot_y(&plot, value) / DOTS_DOWN, INK_FAINT, "%*g ┤",
                    TICK_COLUMNS - 2, value);
    for (int i = 0, free_from = 0; tick(&x, i, &value); i++) {
        const int column = field.x + dot_x(&plot, value) / DOTS_ACROSS;
        g_autofree char *label = g_strdup_printf("%g", value);
        const int width = text_width(label), start = MIN(column - width / 2, canvas.width - width);
        if (start < free_from)
            continue;
        canvas_text(canvas, column, base, INK_FAINT, "┬");
        free_from = canvas_text(canvas, start, base + 1, INK_FAINT, "%s", label) + 1;
    }
    canvas_text(canvas, canvas.width - text_width(x.title), 0, INK_FAINT, "%s", x.title);
    return plot;
}

static void set_dot(const Plot *plot, int x, int y, Ink ink)
{
    const Cell *cell =
        x < 0 || y < 0 ? NULL : canvas_at(plot->field, x / DOTS_ACROSS, y / DOTS_DOWN);
    if (!cell)
        return;
    const gunichar before = (cell->c & ~0xffU) == BRAILLE ? cell->c : BRAILLE;
    char glyph[8] = { 0 };
    g_unichar_to_utf8(before | dot_bits[y % DOTS_DOWN][x % DOTS_ACROSS], glyph);
    canvas_text(plot->field, x / DOTS_ACROSS, y / DOTS_DOWN, ink, "%s", glyph);
}

void plot_line(const Plot *plot, double x0, double y0, double x1, double y1, Ink ink)
{
    const int x = dot_x(plot, x0), y = dot_y(plot, y0);
    const int dx = dot_x(plot, x1) - x, dy = dot_y(plot, y1) - y;
    const int steps = MAX(MAX(ABS(dx), ABS(dy)), 1);
    for (int i = 0; i <= steps; i++)
        set_dot(plot, x + (int)lround((double)dx * i / steps),
                y + (int)lround((double)dy * i / steps), ink);
}

static gboolean is_free(const Plot *plot, int x, int y, int width)
{
    for (int i = 0; i < width; i++) {
        const Cell *cell = canvas_at(plot->field, x + i, y);
        if (!cell || (cell->c != ' ' && cell->ink != INK_FAINT))
            return FALSE;
    }
    return TRUE;
}

void plot_drop(const Plot *plot, double x, double y)
{
    const int column = dot_x(plot, x) / DOTS_ACROSS;
    for (int row = dot_y(plot, y) / DOTS_DOWN + 1; row < plot->field.height; row++)
        if (is_free(plot, column, row, 1))
            canvas_text(plot->field, column, row, INK_FAINT, "┊");
}

void plot_mark(const Plot *plot, double x, double y, Ink ink, const char *glyph, const char *label)
{
    const int column = dot_x(plot, x) / DOTS_ACROSS, row = dot_y(plot, y) / DOTS_DOWN;
    canvas_text(plot->field, column, row, ink, "%s", glyph);
    if (!label)
        return;
    const int width = text_width(label);
    const int places[][2] = {
        { 2, 0 }, { -width - 1, 0 }, { 1, 1 }, { -width, -1 }, { 1, -1 }, { -width, 1 }, { 1, 2 },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
        if (is_free(plot, column + places[i][0], row + places[i][1], width)) {
            canvas_text(plot->field, column + places[i][0], row + places[i][1], ink, "%s", label);
            return;
        }
}
