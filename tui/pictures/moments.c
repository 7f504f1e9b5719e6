#include "tui/pictures/moments.h"

typedef struct {
    GPtrArray *lines; /* its TraceSteps that start a line */
    guint next;
} WarpMoments;

static const TraceStep *line_at(const WarpMoments *warp, guint index)
{
    return warp->lines->pdata[index];
}

static gboolean jumps_back(const WarpMoments *warp, guint index)
{
    return index > 0 && line_at(warp, index)->line <= line_at(warp, index - 1)->line;
}

/* Maps the first line of each loop to its last: the furthest line that jumps back to it. */
static GHashTable *find_loop_ends(const WarpMoments *warps)
{
    GHashTable *ends = g_hash_table_new(NULL, NULL);
    for (const WarpMoments *warp = warps; warp < warps + MAX_WARPS; warp++)
        for (guint i = 1; i < warp->lines->len; i++) {
            gpointer head = GUINT_TO_POINTER(line_at(warp, i)->line);
            const guint from = line_at(warp, i - 1)->line;
            if (jumps_back(warp, i) && from > GPOINTER_TO_UINT(g_hash_table_lookup(ends, head)))
                g_hash_table_insert(ends, head, GUINT_TO_POINTER(from));
        }
    return ends;
}

/* The warp with the smallest turn is shown next. Turns are ordered by the barriers passed, and then
 * by source line. A warp about to go round a loop again counts as just past the loop's end, and so
 * waits for the others to finish the trip. */
static guint64 turn_of(const WarpMoments *warp, GHashTable *loop_ends)
{
    if (warp->next == warp->lines->len)
        return G_MAXUINT64;
    const TraceStep *step = line_at(warp, warp->next);
    const guint64 end =
        GPOINTER_TO_UINT(g_hash_table_lookup(loop_ends, GUINT_TO_POINTER(step->line)));
    const guint64 place = jumps_back(warp, warp->next) ? 2 * end + 1 : 2 * (guint64)step->line;
    return (guint64)step->phase << 44 | place << 22 | (~step->line & 0x3fffff);
}

static gboolean take_moment(WarpMoments *warps, GHashTable *loop_ends, Moment *moment)
{
    guint64 turns[MAX_WARPS], first = G_MAXUINT64;
    for (int w = 0; w < MAX_WARPS; w++) {
        turns[w] = turn_of(&warps[w], loop_ends);
        first = MIN(first, turns[w]);
    }
    *moment = (Moment){ 0 };
    for (int w = 0; w < MAX_WARPS && first != G_MAXUINT64; w++)
        if (turns[w] == first) {
            const TraceStep *step = line_at(&warps[w], warps[w].next++);
            moment->line = step->line;
            moment->visit = MAX(moment->visit, step->visit);
            moment->masks[w] = step->mask;
        }
    return first != G_MAXUINT64;
}

GArray *moments_from_steps(const GArray *steps)
{
    WarpMoments warps[MAX_WARPS];
    for (int w = 0; w < MAX_WARPS; w++)
        warps[w] = (WarpMoments){ g_ptr_array_new(), 0 };
    for (guint i = 0; i < steps->len; i++) {
        TraceStep *step = &g_array_index(steps, TraceStep, i);
        if (step->kind == SIMT_EVENT_LINE && step->warp < MAX_WARPS)
            g_ptr_array_add(warps[step->warp].lines, step);
    }
    g_autoptr(GHashTable) loop_ends = find_loop_ends(warps);
    GArray *moments = g_array_new(FALSE, FALSE, sizeof(Moment));
    for (Moment moment; take_moment(warps, loop_ends, &moment);)
        g_array_append_val(moments, moment);
    for (int w = 0; w < MAX_WARPS; w++)
        g_ptr_array_unref(warps[w].lines);
    return moments;
}
