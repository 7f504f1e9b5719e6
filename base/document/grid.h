/* Tables that fit a page: the widest columns wrap first. */
#pragma once

#include "base/document/page.h"

typedef struct Grid Grid;

/* With a header, the first row is bold and ruled off. */
Grid *grid_new(gboolean has_header);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Starts a row. `marks` are added to all of it: a tag, or INK_REVERSE. */
void grid_row(Grid *grid, Ink marks);

/* Adds a cell to the row, for the caller to fill. The grid owns it. */
Rich *grid_cell(Grid *grid, gboolean align_right);

void grid_lay_out(const Grid *grid, Page *page);
