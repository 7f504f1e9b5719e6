/* Diagrams of one warp's access to memory: its sectors, its banks, and a swizzled tile. */
#include "answers/access.h"
#include "course/diagram/sketch.h"

enum { MOST_INDICES = 8 };

/* ---- One frame for each index expression ---- */

typedef void (*AccessDrawer)(Sketch *sketch, const char *index, const AccessQuery *access);

/* "block": [x, y]. */
static Extent read_block(const Field *data)
{
    const Field list = field_member(data, "block");
    guint32 sides[2] = { ACCESS_LANES, 1 };
    if (list.json && field_array(&list, 1, 2))
        FIELD_EACH (side, &list)
            sides[side.index] = (guint32)field_as_number(&side, 1, 1024);
    return (Extent){ sides[0], sides[1], 1 };
}

static void draw_index(Sketch *sketch, const Field *field, guint bytes, Extent block,
                       AccessDrawer draw)
{
    const char *text = field_as_text(field);
    g_autoptr(GError) error = NULL;
    g_autoptr(CExpr) index = field_failed(field) ? NULL : cexpr_compile(text, &error);
    AccessQuery access;
    if (index && access_from_index(index, bytes, block, &access, &error))
        draw(sketch, text, &access);
    field_blame(field, error);
}

static void draw_indices(Sketch *sketch, const Field *data, guint bytes, AccessDrawer draw)
{
    const Field list = field_member(data, "index");
    const Extent block = read_block(data);
    if (!field_required(&list))
        return;
    if (cJSON_IsString(list.json))
        draw_index(sketch, &list, bytes, block, draw);
    else if (field_array(&list, 1, MOST_INDICES))
        FIELD_EACH (index, &list)
            draw_index(sketch, &index, bytes, block, draw);
}

/* The first lanes and the last, each above the element that it reads. */
static void draw_lanes(Sketch *sketch, const AccessQuery *access)
{
    enum { LABEL = 9, FIRST_LANES = 6 };
    for (int row = 0; row < 2; row++) {
        sketch_label(sketch, LABEL, "%s", row ? "element" : "lane");
        for (guint lane = 0; lane < access->lanes; lane++) {
            const gint64 element = (gint64)(access->address[lane] / access->bytes);
            if (lane < FIRST_LANES || lane + 1 == access->lanes)
                sketch_put(sketch, INK_PLAIN, "%*" G_GINT64_FORMAT,
                           MAX(sketch_digits(element), 3) + 1, row ? element : lane);
            else if (lane == FIRST_LANES)
                sketch_put(sketch, INK_FAINT, " ...");
        }
    }
    sketch_put(sketch, INK_PLAIN, "\n\n");
}

static gboolean is_wanted(const AccessQuery *access, guint64 address)
{
    for (guint lane = 0; lane < access->lanes; lane++)
        if (access->address[lane] == address)
            return TRUE;
    return FALSE;
}

/* Memory is cut into pieces of `size` bytes. Lists those that the warp touches, in order, and
 * returns how many there are. */
static guint touched_pieces(const AccessQuery *access, guint size, guint64 pieces[ACCESS_LANES])
{
    for (guint count = 0;; count++) {
        guint64 next = G_MAXUINT64;
        for (guint lane = 0; lane < access->lanes; lane++)
            if (!count || access->address[lane] / size > pieces[count - 1])
                next = MIN(next, access->address[lane] / size);
        if (next == G_MAXUINT64)
            return count;
        pieces[count] = next;
    }
}

/* ---- "sectors" ---- */

static void draw_sector_row(Sketch *sketch, const AccessQuery *access, const guint64 *sectors,
                            guint count, guint per_row)
{
    g_assert(access->bytes > 0);
    sketch_put(sketch, INK_FAINT, "|");
    for (guint i = 0; i < count; i++) {
        for (guint byte = 0; byte < SECTOR_BYTES; byte += access->bytes) {
            const gboolean wanted = is_wanted(access, sectors[i] * SECTOR_BYTES + byte);
            sketch_put(sketch, wanted ? SKETCH_MAIN : INK_BAD, "%c", wanted ? '#' : '.');
        }
        sketch_put(sketch, INK_FAINT, "|");
    }
    sketch_fill(sketch, INK_PLAIN, ' ', (int)(per_row * (SECTOR_BYTES / access->bytes + 1)) + 3);
    sketch_put(sketch, INK_PLAIN, "sector%s", plural(count));
    for (guint i = 0; i < count; i++)
        sketch_put(sketch, INK_PLAIN, "%s %" G_GUINT64_FORMAT, i ? "," : "", sectors[i]);
    sketch_newline(sketch);
}

static void draw_sectors(Sketch *sketch, const char *index, const AccessQuery *access)
{
    const Coalescing cost = access_coalescing(access);
    sketch_frame(sketch,
                 "A warp reads `a[%s]`. It fetches **%u sector%s**, which is %u bytes, and uses %u "
                 "of those bytes (%.3g%%).",
                 index, cost.sectors, plural(cost.sectors), cost.sectors * SECTOR_BYTES,
                 cost.useful_bytes, 100 * cost.efficiency);
    draw_lanes(sketch, access);
    guint64 sectors[ACCESS_LANES];
    const guint count = touched_pieces(access, SECTOR_BYTES, sectors);
    const guint per_row = MIN(access->bytes, 4);
    for (guint i = 0; i < count; i += per_row)
        draw_sector_row(sketch, access, sectors + i, MIN(per_row, count - i), per_row);
    sketch_put(sketch, INK_FAINT, "# an element that a lane wants    . one fetched for nothing");
}

void sketch_sectors(Sketch *sketch, const Field *data)
{
    const Field field = field_member(data, "bytes");
    const int bytes = sketch_count(data, "bytes", 4, 1, 16);
    if (bytes & (bytes - 1))
        field_fail(&field, "must be 1, 2, 4, 8 or 16");
    draw_indices(sketch, data, (guint)bytes, draw_sectors);
}

/* ---- "banks" ---- */

enum { BANK_LABEL = 8, BANK_ROW_BYTES = BANK_COUNT * BANK_BYTES, MOST_BANK_ROWS = 7 };

/* Two-digit counts would run together, so then the odd banks' go on a line of their own. */
static void draw_bank_counts(Sketch *sketch, const guint *counts, guint ways)
{
    gboolean clash = FALSE;
    for (int bank = 1; bank < BANK_COUNT; bank++)
        clash |= counts[bank] > 9 && counts[bank - 1];
    for (int line = 0; line <= clash; line++) {
        sketch_label(sketch, BANK_LABEL, "%s", line ? "" : "wanted");
        for (int bank = line; bank < BANK_COUNT; bank += 1 + clash) {
            sketch_fill(sketch, INK_PLAIN, ' ', BANK_LABEL + 2 * bank);
            if (counts[bank])
                sketch_put(sketch, ways > 1 ? SKETCH_FAULT : SKETCH_MAIN, "%2u", counts[bank]);
        }
    }
}

static void draw_bank_rows(Sketch *sketch, const AccessQuery *access, guint ways)
{
    guint64 rows[ACCESS_LANES];
    guint counts[BANK_COUNT] = { 0 };
    const guint count = touched_pieces(access, BANK_ROW_BYTES, rows);
    for (guint i = 0; i < count; i++) {
        const gboolean shown = count <= MOST_BANK_ROWS || i < MOST_BANK_ROWS - 2 || i + 1 == count;
        if (shown)
            sketch_label(sketch, BANK_LABEL, "row %" G_GUINT64_FORMAT, rows[i]);
        else if (i == MOST_BANK_ROWS - 2)
            sketch_label(sketch, 0, "... and %u more rows", count - MOST_BANK_ROWS + 1);
        for (guint64 bank = 0; bank < BANK_COUNT; bank++) {
            const gboolean wanted = is_wanted(access, rows[i] * BANK_ROW_BYTES + bank * BANK_BYTES);
            const Ink ink = ways > 1 ? SKETCH_FAULT : SKETCH_MAIN;
            counts[bank] += (guint)wanted;
            if (shown)
                sketch_put(sketch, wanted ? ink : INK_FAINT, " %c", wanted ? '#' : '.');
        }
    }
    draw_bank_counts(sketch, counts, ways);
}

static void draw_banks(Sketch *sketch, const char *index, const AccessQuery *access)
{
    const BankConflicts cost = access_banks(access);
    if (cost.ways > 1)
        sketch_frame(sketch,
                     "A warp reads `s[%s]`. Bank %u is asked for %u different words, and serves "
                     "them one after another: the conflict is **%u-way**.",
                     index, cost.worst_bank, cost.ways, cost.ways);
    else
        sketch_frame(sketch,
                     "A warp reads `s[%s]`. No bank is asked for two different words, so all "
                     "lanes are served at once: **no conflict**.",
                     index);
    draw_lanes(sketch, access);
    sketch_label(sketch, BANK_LABEL + 1, "bank");
    for (int bank = 0; bank < BANK_COUNT; bank += 4)
        sketch_put(sketch, INK_PLAIN, "%-8d", bank);
    draw_bank_rows(sketch, access, cost.ways);
    sketch_put(sketch, INK_FAINT,
               "\nA row is 32 words, one in each bank. # is a word that is read.");
}

void sketch_banks(Sketch *sketch, const Field *data)
{
    draw_indices(sketch, data, BANK_BYTES, draw_banks);
}

/* ---- "swizzle" ---- */

enum { SWIZZLE_LABEL = 7, SWIZZLE_CELL = 4, MOST_SWIZZLE_SIDE = 16 };

typedef struct {
    int rows, columns;
    gboolean swizzled;
    int row, column; /* the one that is read; the other is -1 */
} SwizzleView;

/* The column of the tile that `row` keeps at `place`. XOR is its own inverse, so this also gives
 * the place of a column. */
static int column_at(const SwizzleView *view, int row, int place)
{
    return view->swizzled ? place ^ (row % view->columns) : place;
}

static void draw_tile(Sketch *sketch, const SwizzleView *view)
{
    int reads[MOST_SWIZZLE_SIDE] = { 0 };
    const Ink ink = view->swizzled ? SKETCH_MAIN : SKETCH_FAULT;
    sketch_label(sketch, SWIZZLE_LABEL, "place");
    for (int place = 0; place < view->columns; place++)
        sketch_put(sketch, INK_BOLD, "%3d ", place);
    sketch_label(sketch, SWIZZLE_LABEL, "%s", "");
    sketch_fill(sketch, INK_FAINT, '-', SWIZZLE_LABEL + SWIZZLE_CELL * view->columns);
    for (int row = 0; row < view->rows; row++) {
        sketch_label(sketch, SWIZZLE_LABEL, "row %d", row);
        for (int place = 0; place < view->columns; place++) {
            const int column = column_at(view, row, place);
            const gboolean is_read = row == view->row || column == view->column;
            reads[place] += is_read;
            if (is_read)
                sketch_put(sketch, ink, "%s[%d]", column > 9 ? "" : " ", column);
            else
                sketch_put(sketch, INK_PLAIN, "%3d ", column);
        }
    }
    sketch_label(sketch, SWIZZLE_LABEL, "%s", "");
    sketch_fill(sketch, INK_FAINT, '-', SWIZZLE_LABEL + SWIZZLE_CELL * view->columns);
    sketch_label(sketch, SWIZZLE_LABEL, "reads");
    for (int place = 0; place < view->columns; place++)
        sketch_put(sketch, reads[place] ? ink : INK_FAINT, "%3d ", reads[place]);
}

void sketch_swizzle(Sketch *sketch, const Field *data)
{
    const Field field = field_member(data, "columns");
    const int rows = sketch_count(data, "rows", 0, 2, MOST_SWIZZLE_SIDE);
    const int columns = sketch_count(data, "columns", 0, 2, MOST_SWIZZLE_SIDE);
    if (columns & (columns - 1))
        field_fail(&field, "must be a power of two, or XOR would leave the row");
    if (field_failed(data))
        return;
    const int column = MIN(2, columns - 1), row = MIN(3, MIN(rows, columns) - 1);
    sketch_frame(sketch,
                 "A plain tile. Each number is a column of the tile, and each place in a row has "
                 "its own banks. Reading column %d, in brackets, sends all %d reads to one place, "
                 "where they must take turns.",
                 column, rows);
    draw_tile(sketch, &(SwizzleView){ rows, columns, FALSE, -1, column });
    sketch_frame(sketch,
                 "Swizzled: row r keeps column c at place `c ^ %s`, where `^` is XOR. In row %d, "
                 "column %d moves to place %d. A row is only reordered, so reading it still uses "
                 "each place once.",
                 rows > columns ? "(r % columns)" : "r", row, column, column ^ row);
    draw_tile(sketch, &(SwizzleView){ rows, columns, TRUE, row, -1 });
    const int most = (rows + columns - 1) / columns;
    sketch_frame(sketch,
                 "Column %d again, in the swizzled tile. Its %d reads are spread over the places, "
                 "and no place gets more than %d.",
                 column, rows, most);
    draw_tile(sketch, &(SwizzleView){ rows, columns, TRUE, -1, column });
}
