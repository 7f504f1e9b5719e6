#include "simt/machine/paths.h"

#include <string.h>

static void add_path(Paths *paths, uint32_t pc, uint32_t mask, PathState state)
{
    paths->waiting[paths->n_waiting++] = (Path){ pc, mask, state };
}

static void remove_path(Paths *paths, uint32_t index)
{
    paths->n_waiting--;
    for (uint32_t i = index; i < paths->n_waiting; i++)
        paths->waiting[i] = paths->waiting[i + 1];
}

static void remove_join(Paths *paths, uint32_t index)
{
    paths->n_joins--;
    for (uint32_t i = index; i < paths->n_joins; i++)
        paths->joins[i] = paths->joins[i + 1];
}

static uint32_t arrived_at(const Paths *paths, const Join *join)
{
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < paths->n_waiting; i++)
        if (paths->waiting[i].state == PATH_AT_JOIN && paths->waiting[i].pc == join->pc)
            lanes |= paths->waiting[i].mask & join->mask;
    return lanes;
}

/* Makes one ready path of `lanes`, which wait at the join. */
static void leave_join(Paths *paths, uint32_t index, uint32_t lanes)
{
    for (uint32_t i = paths->n_waiting; i-- > 0;)
        if (paths->waiting[i].mask & lanes)
            remove_path(paths, i);
    if (lanes)
        add_path(paths, paths->joins[index].pc, lanes, PATH_READY);
    paths->joins[index].mask &= ~lanes;
    if (!paths->joins[index].mask)
        remove_join(paths, index);
}

static void complete_joins(Paths *paths)
{
    for (uint32_t j = paths->n_joins; j-- > 0;) {
        Join *join = &paths->joins[j];
        join->mask &= paths->live;
        if (arrived_at(paths, join) == join->mask)
            leave_join(paths, j, join->mask);
    }
}

void paths_start(Paths *paths, uint32_t lanes)
{
    paths->live = lanes;
    paths->mask = paths->n_waiting = paths->n_joins = 0;
    add_path(paths, 0, lanes, PATH_READY);
}

static uint32_t innermost_join(const Paths *paths, uint32_t mask)
{
    for (uint32_t j = paths->n_joins; j-- > 0;)
        if (paths->joins[j].mask & mask)
            return paths->joins[j].pc;
    return NO_PC;
}

bool paths_pick(Paths *paths)
{
    for (uint32_t i = paths->n_waiting; i-- > 0;) {
        if (paths->waiting[i].state != PATH_READY)
            continue;
        paths->pc = paths->waiting[i].pc;
        paths->mask = paths->waiting[i].mask;
        paths->join_pc = innermost_join(paths, paths->mask);
        remove_path(paths, i);
        if (paths->pc != paths->join_pc)
            return true;
        paths_park(paths, PATH_AT_JOIN);
        i = paths->n_waiting;
    }
    return false;
}

void paths_park(Paths *paths, PathState state)
{
    add_path(paths, paths->pc, paths->mask, state);
    paths->mask = 0;
    if (state == PATH_AT_JOIN)
        complete_joins(paths);
}

void paths_yield(Paths *paths)
{
    memmove(paths->waiting + 1, paths->waiting, paths->n_waiting++ * sizeof(Path));
    paths->waiting[0] = (Path){ paths->pc, paths->mask, PATH_READY };
    paths->mask = 0;
}

void paths_exit(Paths *paths)
{
    paths->live &= ~paths->mask;
    paths->mask = 0;
    complete_joins(paths);
}

void paths_split(Paths *paths, uint32_t taken, uint32_t target, uint32_t other, uint32_t join)
{
    if (join != NO_PC && join != paths->join_pc && paths->n_joins < MAX_JOINS)
        paths->joins[paths->n_joins++] = (Join){ join, paths->mask };
    /* The path added last runs first: keep to the order of the code. */
    const uint32_t later = target > other ? taken : paths->mask & ~taken;
    add_path(paths, MAX(target, other), later, PATH_READY);
    add_path(paths, MIN(target, other), paths->mask & ~later, PATH_READY);
    paths->mask = 0;
}

bool paths_release_join(Paths *paths)
{
    for (uint32_t j = paths->n_joins; j-- > 0;) {
        const uint32_t lanes = arrived_at(paths, &paths->joins[j]);
        if (lanes) {
            leave_join(paths, j, lanes);
            return true;
        }
    }
    return false;
}

/* A united path stays only in the joins that held all of it. */
static void unite(Paths *paths, uint32_t kept, uint32_t absorbed)
{
    const uint32_t lanes = paths->waiting[kept].mask |= paths->waiting[absorbed].mask;
    remove_path(paths, absorbed);
    for (uint32_t j = 0; j < paths->n_joins; j++)
        if ((paths->joins[j].mask & lanes) != lanes)
            paths->joins[j].mask &= ~lanes;
}

void paths_merge(Paths *paths, PathState state)
{
    const uint32_t before = paths->n_waiting;
    for (uint32_t i = 0; i < paths->n_waiting; i++)
        for (uint32_t k = paths->n_waiting - 1; k > i && paths->waiting[i].state == state; k--)
            if (paths->waiting[k].state == state && paths->waiting[k].pc == paths->waiting[i].pc)
                unite(paths, i, k);
    if (paths->n_waiting != before)
        complete_joins(paths);
}

uint32_t paths_lanes(const Paths *paths, PathState state)
{
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < paths->n_waiting; i++)
        if (paths->waiting[i].state == state)
            lanes |= paths->waiting[i].mask;
    return lanes;
}

void paths_resume(Paths *paths, uint32_t lanes)
{
    for (uint32_t i = 0; i < paths->n_waiting; i++) {
        if (paths->waiting[i].mask & lanes) {
            paths->waiting[i].state = PATH_READY;
            paths->waiting[i].pc++;
        }
    }
}
