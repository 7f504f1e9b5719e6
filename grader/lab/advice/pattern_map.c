/* The picture of an output's wrong elements. */
#include "grader/lab/advice/pattern.h"

#include <inttypes.h>

enum { MAP_ROWS = 12, MAP_COLUMNS = 64 };

/* A power of two, so that marks line up with tiles. */
static uint64_t cells_per_mark(uint64_t cells, uint64_t marks)
{
    uint64_t step = 1;
    while (step * marks < cells)
        step *= 2;
    return step;
}

static char mark(const Comparison *comparison, uint64_t top, uint64_t height, uint64_t left,
                 uint64_t width)
{
    uint64_t counts[3] = { 0 };
    for (uint64_t row = top; row < MIN(top + height, comparison->rows); row++)
        for (uint64_t column = left; column < MIN(left + width, comparison->columns); column++)
            counts[comparison->cells[row * comparison->columns + column]]++;
    if (!counts[CELL_WRONG] && !counts[CELL_UNWRITTEN])
        return '.';
    if (counts[CELL_RIGHT])
        return '+';
    return counts[CELL_WRONG] ? 'X' : '?';
}

char *pattern_map(const Comparison *comparison)
{
    const uint64_t height = cells_per_mark(comparison->rows, MAP_ROWS);
    const uint64_t width = cells_per_mark(comparison->columns, MAP_COLUMNS);
    GString *map = g_string_new(NULL);
    for (uint64_t top = 0; top < comparison->rows; top += height) {
        if (comparison->is_matrix)
            g_string_append_printf(map, "%4" PRIu64 " ", top);
        for (uint64_t left = 0; left < comparison->columns; left += width)
            g_string_append_c(map, mark(comparison, top, height, left, width));
        g_string_append_c(map, '\n');
    }
    g_string_append(map, ". right   X wrong   ? never written");
    if (height * width > 1) {
        g_string_append_printf(map, "   + partly right\neach mark is ");
        if (comparison->is_matrix)
            g_string_append_printf(map, "%" PRIu64 " x ", height);
        g_string_append_printf(map, "%" PRIu64 " elements of %s", width, comparison->name);
    }
    return g_string_free(g_string_append_c(map, '\n'), FALSE);
}
