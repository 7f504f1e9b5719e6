#include "tui/pictures/lanes.h"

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
