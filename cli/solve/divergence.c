/* `solve boundary`, `solve divergence`, `solve loop` and `solve barrier`. */
#include "cli/solve/query.h"

#include "answers/divergence.h"

#include <string.h>

enum { WARPS_DRAWN = 16, WARPS_LISTED = 4096, MOST_TIMES = 1024, TIMES_SHOWN = 32 };

static const Extent one = { 1, 1, 1 };

static guint read_warp_size(Query *query)
{
    return query_device(query, "g")->sm.warp_size;
}

static LaunchShape read_launch(Query *query)
{
    query_require(query, "block");
    LaunchShape shape = { .grid = query_extent(query, "grid", one) };
    shape.block = query_extent(query, "block", one);
    shape.warp_size = read_warp_size(query);
    if (!query->error)
        launch_shape_check(&shape, &query->error);
    return shape;
}

static void report_launch(Query *query, const LaunchShape *shape, const Divergence *result)
{
    query_put(query, "blocks", (double)result->blocks);
    query_put(query, "threads", (double)result->threads);
    query_put(query, "warps", (double)result->warps);
    query_say(query, "Threads: %s blocks x %s = %s", N(result->blocks),
              N(extent_volume(shape->block)), N(result->threads));
    query_say(query, "Warps: %s blocks x %u = %s, of %u lanes", N(result->blocks),
              launch_warps_per_block(shape), N(result->warps), shape->warp_size);
}

static void report_warps(Query *query, const Divergence *result)
{
    query_put(query, "active_warps", (double)result->active_warps);
    query_put(query, "divergent_warps", (double)result->divergent_warps);
    query_put(query, "simd_efficiency", result->efficiency);
    query_say(query, "Idle warps (no thread enters): %s", N(result->warps - result->active_warps));
    query_say(query, "Active warps (some thread enters): %s", N(result->active_warps));
    query_say(query, "Divergent warps (some enter and some do not): %s",
              N(result->divergent_warps));
    if (result->active_warps)
        query_say(query, "SIMD efficiency of the active warps: %s%%", N(100 * result->efficiency));
}

static void say_axis(Query *query, char axis, guint32 size, guint32 block)
{
    if (size == 1 && block == 1)
        return;
    const guint32 whole = size / block;
    if (size % block)
        query_say(query, "  %c: %s = %s x %u + %u, so the last block has %u of %u inside", axis,
                  N(size), N(whole), block, size % block, size % block, block);
    else
        query_say(query, "  %c: %s = %s x %u exactly", axis, N(size), N(whole), block);
}

void solve_boundary(Query *query)
{
    query_require(query, "size block");
    const Extent size = query_extent(query, "size", one);
    const Extent block = query_extent(query, "block", one);
    const guint warp_size = read_warp_size(query);
    LaunchShape shape;
    Divergence result;
    if (query->error ||
        !divergence_boundary(size, block, warp_size, &shape, &result, &query->error))
        return;
    query_say(query, "Covering %s with blocks of %s takes a grid of %s:", query_size(query, size),
              query_size(query, block), query_size(query, shape.grid));
    say_axis(query, 'x', size.x, block.x);
    say_axis(query, 'y', size.y, block.y);
    say_axis(query, 'z', size.z, block.z);
    report_launch(query, &shape, &result);
    report_warps(query, &result);
}

static void say_mask(Query *query, const LaunchShape *shape, guint warp, guint64 mask)
{
    char lanes[MAX_WARP_SIZE + 1] = { 0 };
    const guint count = launch_warp_lanes(shape, warp), active = __builtin_popcountll(mask);
    for (guint lane = 0; lane < shape->warp_size; lane++)
        lanes[lane] = (char)(lane >= count ? ' ' : mask >> lane & 1 ? '#' : '.');
    query_say(query, "  warp %-2u %s %2u of %u, %s%%%s", warp, lanes, active, shape->warp_size,
              N(100.0 * active / shape->warp_size),
              !active          ? ", idle"
              : active < count ? ", divergent"
                               : "");
}

static void report_masks(Query *query, const LaunchShape *shape, const CExpr *condition)
{
    const gboolean alike = !cexpr_depends_on_block(condition);
    const guint64 distinct = alike ? launch_warps_per_block(shape) : launch_warps(shape);
    cJSON *efficiency = cJSON_AddArrayToObject(query->result, "efficiency");
    query_say(query, "Lanes that enter (#), %s:", alike ? "alike in every block" : "by warp");
    for (guint warp = 0; warp < MIN(launch_warps(shape), WARPS_LISTED); warp++) {
        guint64 mask = 0;
        divergence_mask(shape, condition, warp, &mask, NULL);
        cJSON_AddItemToArray(
            efficiency, cJSON_CreateNumber((double)__builtin_popcountll(mask) / shape->warp_size));
        if (warp < MIN(distinct, WARPS_DRAWN))
            say_mask(query, shape, warp, mask);
    }
    if (distinct > WARPS_DRAWN)
        query_say(query, "  and %s more", N(distinct - WARPS_DRAWN));
}

void solve_divergence(Query *query)
{
    const LaunchShape shape = read_launch(query);
    g_autoptr(CExpr) condition = query_cexpr(query, "cond");
    Divergence result;
    if (!condition || !divergence_branch(&shape, condition, &result, &query->error))
        return;
    report_launch(query, &shape, &result);
    report_masks(query, &shape, condition);
    report_warps(query, &result);
}

void solve_loop(Query *query)
{
    const LaunchShape shape = read_launch(query);
    const guint warp = query_whole(query, "warp", "", 0, 0);
    g_autoptr(CExpr) trips = query_cexpr(query, "trips");
    LoopTrips result;
    if (!trips || !divergence_loop(&shape, trips, warp, &result, &query->error))
        return;
    query_put(query, "uniform_trips", (double)result.uniform);
    query_put(query, "divergent_trips", (double)result.divergent);
    query_put(query, "simd_efficiency", result.efficiency);
    query_say(query, "The threads of warp %u make from %s to %s iterations.", warp,
              N(result.uniform), N(result.uniform + result.divergent));
    query_say(query, "Uniform iterations (every thread): %s", N(result.uniform));
    query_say(query, "Divergent iterations (only some): %s", N(result.divergent));
    query_say(query, "SIMD efficiency: %s%%", N(100 * result.efficiency));
}

/* The times are separated by semicolons if there are any, as commas may then mark decimals.
 * Otherwise commas separate them, or else spaces. */
static guint read_times(Query *query, double times[MOST_TIMES])
{
    const char *text = query_text(query, "times");
    const char *separator = strchr(text, ';') ? ";" : strchr(text, ',') ? "," : " ";
    g_auto(GStrv) words = g_strsplit(text, separator, MOST_TIMES + 1);
    guint count = 0;
    if (g_strv_length(words) > MOST_TIMES)
        query_fail(query, "a block has at most 1,024 threads, and so at most that many times");
    for (char **word = words; *word && !query->error; word++)
        if (*g_strstrip(*word))
            times[count++] = query_parse_amount(query, "times", *word, "us");
    if (!count)
        query_fail(query, "times needs a time for each thread, as in times=2,2.3,3");
    return count;
}

void solve_barrier(Query *query)
{
    double times[MOST_TIMES];
    query_require(query, "times");
    const guint count = query->error ? 0 : read_times(query, times);
    if (query->error)
        return;
    const BarrierWait result = barrier_solve(times, count);
    query_put(query, "waiting", result.waiting);
    query_put(query, "share", result.share);
    g_autoptr(GString) waits = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, TIMES_SHOWN); i++)
        g_string_append_printf(waits, "%s%s", i ? " + " : "", N(result.last - times[i]));
    query_say(query, "The barrier opens at the last arrival, %s us.", N(result.last));
    query_say(query, "Waiting: %s%s = %s us", waits->str, count > TIMES_SHOWN ? " + ..." : "",
              N(result.waiting));
    query_say(query, "Share of all thread time: %s / (%u x %s) = %s%%", N(result.waiting), count,
              N(result.last), N(100 * result.share));
}
