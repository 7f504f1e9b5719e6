#include "grader/lab/debug/steps.h"

/* ---- Within a warp ---- */

uint32_t steps_by_line(const Logbook *logbook, uint32_t from, int direction)
{
    const LogbookStep *step = logbook_step(logbook, from);
    return direction > 0 ? step->next : step->previous;
}

bool steps_resumes_line(const Logbook *logbook, uint32_t step)
{
    const LogbookStep *now = logbook_step(logbook, step);
    bool was_in_call = false;
    for (uint32_t at = now->previous; at != NO_STEP; at = logbook_step(logbook, at)->previous) {
        const LogbookStep *before = logbook_step(logbook, at);
        if (!(before->mask & now->mask))
            continue;
        if (before->depth <= now->depth)
            return was_in_call && before->depth == now->depth && before->line == now->line &&
                   before->scope != now->scope;
        was_in_call = true;
    }
    return false;
}

uint32_t steps_over_calls(const Logbook *logbook, uint32_t from, int direction)
{
    const uint32_t depth = logbook_step(logbook, from)->depth;
    do
        from = steps_by_line(logbook, from, direction);
    while (from != NO_STEP &&
           (logbook_step(logbook, from)->depth > depth ||
            (logbook_step(logbook, from)->depth == depth && steps_resumes_line(logbook, from))));
    return from;
}

/* A line that calls a function is visited again when that returns, which is no new trip. So the
 * same place in the code is looked for first. */
uint32_t steps_by_trip(const Logbook *logbook, uint32_t from, int direction)
{
    const LogbookStep *start = logbook_step(logbook, from);
    uint32_t on_line = NO_STEP;
    for (uint32_t at = from; (at = steps_by_line(logbook, at, direction)) != NO_STEP;) {
        const LogbookStep *step = logbook_step(logbook, at);
        if (step->scope == start->scope)
            return at;
        if (on_line == NO_STEP && step->line == start->line)
            on_line = at;
    }
    return on_line;
}

uint32_t steps_by_barrier(const Logbook *logbook, uint32_t from, int direction)
{
    for (uint32_t at = from; (at = steps_by_line(logbook, at, direction)) != NO_STEP;) {
        const LogbookStep *step = logbook_step(logbook, at);
        if (step->previous == NO_STEP ||
            logbook_step(logbook, step->previous)->phase != step->phase)
            return at;
    }
    return NO_STEP;
}

uint32_t steps_to_end(const Logbook *logbook, uint32_t from, int direction)
{
    while (steps_by_line(logbook, from, direction) != NO_STEP)
        from = steps_by_line(logbook, from, direction);
    return from;
}

/* ---- Between warps and blocks ---- */

ProgramPoint steps_point(const Logbook *logbook, uint32_t step)
{
    const LogbookStep *start = logbook_step(logbook, step);
    ProgramPoint point = { start->phase, start->line, 0 };
    for (uint32_t at = start->previous;
         at != NO_STEP && logbook_step(logbook, at)->phase == start->phase;
         at = logbook_step(logbook, at)->previous)
        point.visit += logbook_step(logbook, at)->line == start->line;
    return point;
}

static uint32_t first_step_of(const Logbook *logbook, uint32_t warp)
{
    for (uint32_t at = 0; at < logbook->steps->len; at++)
        if (logbook_step(logbook, at)->warp == warp)
            return at;
    return NO_STEP;
}

static uint64_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

uint32_t steps_find_point(const Logbook *logbook, uint32_t warp, ProgramPoint point)
{
    uint32_t best = NO_STEP, visits = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t at = first_step_of(logbook, warp); at != NO_STEP;
         at = logbook_step(logbook, at)->next) {
        const LogbookStep *step = logbook_step(logbook, at);
        const uint64_t gap =
            distance(step->phase, point.phase) << 32 | distance(step->line, point.line);
        if (gap < least || gap == 0) {
            best = at;
            least = gap;
        }
        if (gap == 0 && visits++ == point.visit)
            break;
    }
    return best;
}

/* The first visit to the line, or to the nearest line after it that runs. */
static uint32_t find_line(const Logbook *logbook, uint32_t line)
{
    uint32_t best = 0;
    for (uint32_t at = 0; line && at < logbook->steps->len; at++) {
        const uint32_t here = logbook_step(logbook, at)->line,
                       found = logbook_step(logbook, best)->line;
        if (here >= line && (found < line || here < found))
            best = at;
    }
    return best;
}

uint32_t steps_find_place(const Logbook *logbook, RunPlace place)
{
    uint32_t on_line = NO_STEP;
    for (uint32_t at = place.step == NO_STEP ? NO_STEP : first_step_of(logbook, place.warp);
         at != NO_STEP; at = logbook_step(logbook, at)->next) {
        if (logbook_step(logbook, at)->number == place.step)
            return at;
        on_line = logbook_step(logbook, at)->line == place.line ? at : on_line;
    }
    return on_line != NO_STEP ? on_line : find_line(logbook, place.line);
}

/* ---- Breakpoints ---- */

static void breakpoint_clear(gpointer breakpoint)
{
    inquiry_free(((Breakpoint *)breakpoint)->condition);
}

GArray *breakpoints_new(void)
{
    GArray *breakpoints = g_array_new(FALSE, FALSE, sizeof(Breakpoint));
    g_array_set_clear_func(breakpoints, breakpoint_clear);
    return breakpoints;
}

GArray *breakpoints_copy(const GArray *breakpoints)
{
    GArray *copies = breakpoints_new();
    for (guint i = 0; i < breakpoints->len; i++) {
        Breakpoint copy = g_array_index(breakpoints, Breakpoint, i);
        copy.condition = copy.condition ? inquiry_parse(inquiry_text(copy.condition), NULL) : NULL;
        g_array_append_val(copies, copy);
    }
    return copies;
}

static uint32_t stopped_lanes(Logbook *logbook, uint32_t at, const Breakpoint *breakpoint)
{
    const LogbookStep *step = logbook_step(logbook, at);
    if (breakpoint->line && breakpoint->line != step->line)
        return 0;
    if (!breakpoint->condition)
        return step->mask;
    uint32_t lanes = inquiry_holds(breakpoint->condition, logbook, at);
    /* Each lane is compared with the last step that it took part in. */
    uint32_t untried = breakpoint->line ? 0 : lanes;
    for (at = step->previous; untried && at != NO_STEP; at = logbook_step(logbook, at)->previous) {
        const uint32_t tried = untried & logbook_step(logbook, at)->mask;
        lanes &= ~(tried ? tried & inquiry_holds(breakpoint->condition, logbook, at) : 0);
        untried &= ~tried;
    }
    return lanes;
}

uint32_t steps_to_breakpoint(Logbook *logbook, uint32_t from, int direction,
                             const GArray *breakpoints, uint32_t *lanes)
{
    uint32_t at = from == NO_STEP && direction < 0 ? logbook->steps->len : from;
    for (at += (uint32_t)direction; at < logbook->steps->len; at += (uint32_t)direction) {
        *lanes = 0;
        for (guint i = 0; i < breakpoints->len; i++)
            *lanes |= stopped_lanes(logbook, at, &g_array_index(breakpoints, Breakpoint, i));
        if (*lanes)
            return at;
    }
    return NO_STEP;
}

/* ---- Accesses ---- */

static uint32_t lanes_touching(const LogbookAccess *access, uint64_t offset, uint32_t size)
{
    uint32_t lanes = 0;
    EACH_ACTIVE_LANE (l, access->mask)
        lanes |= (uint32_t)(access->offsets[l] < offset + size &&
                            offset < (uint64_t)access->offsets[l] + access->size)
                 << l;
    return lanes;
}

static RunPlace place_of(const LogbookAccess *access, uint32_t lane)
{
    RunPlace place = access->place;
    place.lane = (uint8_t)lane;
    return place;
}

static bool lies_toward(const LogbookAccess *access, uint32_t from, int direction)
{
    if (access->step == NO_STEP)
        return (access->time > from) == (direction > 0);
    return direction > 0 ? access->step > from : access->step < from;
}

RunPlace steps_to_access(const CellGrid *grid, uint64_t cell, uint32_t from, int direction,
                         bool writes)
{
    const GArray *accesses = grid->kept->accesses;
    for (guint n = 0; n < accesses->len; n++) {
        const LogbookAccess *access =
            &g_array_index(accesses, LogbookAccess, direction > 0 ? n : accesses->len - 1 - n);
        if (access->kind == (writes ? ACCESS_READ : ACCESS_WRITE) ||
            !lies_toward(access, from, direction))
            continue;
        const uint32_t lanes = lanes_touching(access, cell * grid->cell->size, grid->cell->size);
        if (lanes)
            return place_of(access, first_lane(lanes));
    }
    return (RunPlace){ 0 };
}

RunPlace steps_to_rival(const Logbook *logbook, const Finding *race, uint32_t step)
{
    const FindingFacts *facts = &race->facts;
    const LogbookArray *kept = race->kind == VERDICT_RACE && facts->names_threads
                                   ? logbook_array_near(logbook, facts->address)
                                   : NULL;
    const Dim3 block = logbook_launch(logbook)->block;
    const uint32_t n_warps = ((uint32_t)dim3_volume(block) + WARP_SIZE - 1) / WARP_SIZE;
    const uint32_t warp = facts->other_thread / WARP_SIZE, lane = facts->other_thread % WARP_SIZE;
    for (guint n = kept ? kept->accesses->len : 0; n-- > 0;) {
        const LogbookAccess *access = &g_array_index(kept->accesses, LogbookAccess, n);
        if ((access->time <= step + 1 || access->step == step) &&
            access->place.block == warp / n_warps && access->place.warp == warp % n_warps &&
            access->place.line == race->other_line &&
            lanes_touching(access, (uint64_t)facts->offset, 1) >> lane & 1)
            return place_of(access, lane);
    }
    return (RunPlace){ 0 };
}
