/* Which lanes of a warp run next.
 *
 * A divergent branch splits the lanes into paths, and names a join where they wait for each other.
 * Each path has its own program counter, as on GPUs since Volta, so one may block or yield while
 * another runs. */
#pragma once

#include "simt/decode/code.h"

#define EACH_ACTIVE_LANE(l, mask)           \
    for (uint32_t l##_left = (mask), l = 0; \
         l##_left && (l = (uint32_t)__builtin_ctz(l##_left), true); l##_left &= l##_left - 1)

static inline uint32_t first_lane(uint32_t mask)
{
    return (uint32_t)__builtin_ctz(mask);
}

static inline uint32_t lane_count(uint32_t mask)
{
    return (uint32_t)__builtin_popcount(mask);
}

typedef enum { PATH_READY, PATH_AT_JOIN, PATH_AT_COLLECTIVE, PATH_AT_BARRIER } PathState;

typedef struct {
    uint32_t pc, mask;
    PathState state;
} Path;

typedef struct {
    uint32_t pc, mask;
} Join;

enum { MAX_JOINS = 64 };

typedef struct {
    uint32_t live;
    uint32_t pc, mask, join_pc; /* the running path; its mask is 0 if there is none */
    uint32_t n_waiting, n_joins;
    Path waiting[WARP_SIZE];
    Join joins[MAX_JOINS]; /* outermost first */
} Paths;

void paths_start(Paths *paths, uint32_t lanes);

/* Makes a ready path the running one, if there is one. */
bool paths_pick(Paths *paths);

/* Each of these leaves no path running. */
void paths_park(Paths *paths, PathState state);
void paths_yield(Paths *paths);
void paths_exit(Paths *paths);
void paths_split(Paths *paths, uint32_t taken, uint32_t target, uint32_t other, uint32_t join);

/* Lets the innermost lanes that wait at a join go on alone. False if none wait. */
bool paths_release_join(Paths *paths);

/* Unites the paths in `state` that are at one instruction. */
void paths_merge(Paths *paths, PathState state);

/* The lanes in `state`. */
uint32_t paths_lanes(const Paths *paths, PathState state);

/* Readies the waiting paths of these lanes, past the instruction they wait at. */
void paths_resume(Paths *paths, uint32_t lanes);
