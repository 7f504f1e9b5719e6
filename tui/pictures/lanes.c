#include "tui/pictures/lanes.h"

#include "answers/access.h"

/* ---- A block's warps by their lanes ---- */

enum { LABEL_WIDTH = 12, GROUP = 8, ROOMY_FROM = 100 };

static void add_ruler(Page *page, int lane_width)
{
    Rich *line = page_line(page);
    rich_addf(line, INK_FAINT, "%*s", LABEL_WIDTH, "lane ");
    for (int lane = 0; lane < LANES; lane += GROUP)
        rich_addf(line, INK_FAINT, "%-*d", GROUP * lane_width + 1, lane);
}

static void add_row(Page *page, WarpLanes warp, guint first, guint last, int lane_width)
{
    const gboolean diverges = warp.active && warp.active != warp.present;
    const Ink ink = diverges ? INK_WARN : warp.active ? INK_GOOD : INK_FAINT;
    Rich *line = page_line(page);
    if (first == last)
        rich_addf(line, INK_PLAIN, "warp %u", first);
    else
        rich_addf(line, INK_PLAIN, "warps %u-%u", first, last);
    rich_fit(line, LABEL_WIDTH);
    for (int lane = 0; lane < LANES; lane++) {
        const gboolean active = warp.active >> lane & 1, present = warp.present >> lane & 1;
        rich_add(line, active ? ink : INK_FAINT, active ? "■" : present ? "·" : " ");
        rich_repeat(line, INK_PLAIN, " ", lane_width - 1 + (lane % GROUP == GROUP - 1));
    }
    const int count = __builtin_popcount(warp.active);
    if (count)
        rich_addf(line, ink, " %2d/32 %5.4g%% %s", count, 100.0 * count / LANES,
                  diverges ? "divergent" : "");
    else
        rich_add(line, INK_FAINT, " idle");
}

void lanes_lay_out(Page *page, const WarpLanes *warps, guint count, gboolean fold)
{
    const int lane_width = page->width >= ROOMY_FROM ? 2 : 1;
    add_ruler(page, lane_width);
    for (guint first = 0, last = 0; first < count; first = ++last) {
        while (fold && last + 1 < count && warps[last + 1].active == warps[first].active &&
               warps[last + 1].present == warps[first].present)
            last++;
        add_row(page, warps[first], first, last, lane_width);
    }
}

/* ---- One warp's access, as lanes onto sectors or onto banks ---- */

enum { SECTOR_WORDS = SECTOR_BYTES / BANK_BYTES, SECTOR_WIDTH = 10 + 3 * SECTOR_WORDS + 2 };
enum { ROW_LABEL = 8, BANK_WIDTH = 4, MOST_WORDS = LANES * 4 };

/* The lanes that touch a 4-byte word. */
static guint32 lanes_on(const LaneAccess *access, guint64 word)
{
    guint32 lanes = 0;
    for (int lane = 0; lane < LANES; lane++)
        if (access->address[lane] / BANK_BYTES <= word &&
            word <= (access->address[lane] + access->bytes - 1) / BANK_BYTES)
            lanes |= 1U << lane;
    return lanes & access->mask;
}

/* A word takes three columns: the first lane that touches it, and a plus if others do too. */
static void add_word(Rich *line, guint32 lanes, Ink ink)
{
    if (lanes)
        rich_addf(line, ink | INK_BOLD, "%2d%c", __builtin_ctz(lanes),
                  lanes & (lanes - 1) ? '+' : ' ');
    else
        rich_add(line, INK_FAINT, " · ");
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const guint64 *)a > *(const guint64 *)b) -
           (*(const guint64 *)a < *(const guint64 *)b);
}

/* The distinct pieces of `size` bytes that `lanes` touch, in order. Returns how many. */
static int touched(const LaneAccess *access, guint32 lanes, guint size, guint64 *pieces)
{
    int count = 0, distinct = 0;
    for (int lane = 0; lane < LANES; lane++) {
        const guint64 first = access->address[lane] / size,
                      last = (access->address[lane] + access->bytes - 1) / size;
        for (guint64 piece = first;
             (lanes & access->mask) >> lane & 1 && piece <= last && count < MOST_WORDS; piece++)
            pieces[count++] = piece;
    }
    qsort(pieces, (size_t)count, sizeof *pieces, compare_numbers);
    for (int i = 0; i < count; i++)
        if (i == 0 || pieces[i] != pieces[distinct - 1])
            pieces[distinct++] = pieces[i];
    return distinct;
}

static Coalescing coalescing_of(const LaneAccess *access)
{
    AccessQuery packed = { .bytes = access->bytes };
    for (int lane = 0; lane < LANES; lane++)
        if (access->mask >> lane & 1)
            packed.address[packed.lanes++] = access->address[lane];
    return access_coalescing(&packed);
}

void access_map_sectors(Page *page, const LaneAccess *access)
{
    const Coalescing cost = coalescing_of(access);
    const Ink ink = cost.efficiency < 0.75 && cost.sectors > 1 ? INK_WARN : INK_GOOD;
    page_text(page, ink | INK_BOLD, "%u sector%s: %u bytes moved for the %u wanted (%.3g%%).",
              cost.sectors, cost.sectors == 1 ? "" : "s", cost.sectors * SECTOR_BYTES,
              cost.useful_bytes, 100 * cost.efficiency);
    page_text(page, INK_FAINT, "Each box is a 32-byte sector, with the lane that wants each word.");

    guint64 sectors[MOST_WORDS];
    const int count = touched(access, G_MAXUINT32, SECTOR_BYTES, sectors);
    const int across = CLAMP(page->width / SECTOR_WIDTH, 1, 4);
    Rich *line = NULL;
    for (int i = 0; i < count; i++) {
        line = i % across ? line : page_line(page);
        rich_addf(line, INK_FAINT, "%8" G_GUINT64_FORMAT " [", sectors[i] * SECTOR_BYTES);
        for (guint word = 0; word < SECTOR_WORDS; word++)
            add_word(line, lanes_on(access, sectors[i] * SECTOR_WORDS + word), ink);
        rich_add(line, INK_FAINT, "] ");
    }
}

/* Which lanes each bank serves in each pass. */
typedef struct {
    guint32 lanes[MOST_WORDS][BANK_COUNT];
    gboolean is_extra[MOST_WORDS]; /* only a conflict makes this pass necessary */
    int count, fewest, ways;
} WarpPasses;

static void plan_phase(WarpPasses *passes, const LaneAccess *access, guint32 lanes)
{
    guint64 words[MOST_WORDS];
    int depth[BANK_COUNT] = { 0 }, deepest = 0;
    const int count = touched(access, lanes, BANK_BYTES, words);
    for (int i = 0; i < count; i++) {
        const int bank = (int)(words[i] % BANK_COUNT), pass = passes->count + depth[bank]++;
        passes->lanes[pass][bank] = lanes_on(access, words[i]) & lanes;
        passes->is_extra[pass] = depth[bank] > 1;
        deepest = MAX(deepest, depth[bank]);
    }
    passes->count += deepest;
    passes->fewest += count > 0;
    passes->ways = MAX(passes->ways, deepest);
}

/* Draws some of the banks, with a row for each pass in which one of them has work. */
static void add_banks(Page *page, const WarpPasses *passes, int first, int count)
{
    Rich *ruler = page_line(page);
    rich_addf(ruler, INK_ACCENT, "%-*s", ROW_LABEL, "bank");
    for (int bank = first; bank < first + count; bank++)
        rich_addf(ruler, INK_ACCENT, "%2d  ", bank);
    for (int pass = 0; pass < passes->count; pass++) {
        guint32 any = pass == 0;
        for (int bank = first; bank < first + count; bank++)
            any |= passes->lanes[pass][bank];
        if (!any)
            continue;
        Rich *line = page_line(page);
        rich_addf(line, INK_FAINT, "pass %-*d", ROW_LABEL - 5, pass + 1);
        for (int bank = first; bank < first + count; bank++) {
            add_word(line, passes->lanes[pass][bank], passes->is_extra[pass] ? INK_WARN : INK_GOOD);
            rich_add(line, INK_PLAIN, " ");
        }
    }
}

void access_map_banks(Page *page, const LaneAccess *access)
{
    g_autofree WarpPasses *passes = g_new0(WarpPasses, 1);
    const guint together = LANES * BANK_BYTES / CLAMP(access->bytes, BANK_BYTES, 16);
    for (guint lane = 0; lane < LANES; lane += together)
        plan_phase(passes, access, (guint32)(((1ULL << together) - 1) << lane));

    if (passes->ways > 1)
        page_text(page, INK_WARN | INK_BOLD,
                  "A %d-way bank conflict: %d passes, where %d could do.", passes->ways,
                  passes->count, passes->fewest);
    else
        page_text(page, INK_GOOD | INK_BOLD, "No bank conflict: %d pass%s.", passes->count,
                  passes->count == 1 ? "" : "es");
    page_text(page, INK_FAINT,
              "A bank serves one word a pass. Lanes that share a word (+) go together.");
    const int across =
        page->width >= ROW_LABEL + BANK_WIDTH * BANK_COUNT ? BANK_COUNT : BANK_COUNT / 2;
    for (int first = 0; first < BANK_COUNT; first += across)
        add_banks(page, passes, first, across);
}
