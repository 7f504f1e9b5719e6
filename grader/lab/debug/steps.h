/* Ways from one step of a logbook to another. A `direction` is 1 or -1, and each function gives
 * NO_STEP where there is nowhere to go.
 *
 * Time is the order in which the interpreter ran the block: each warp on its own, up to a barrier.
 * So a warp's step past a barrier passes over what the other warps did to get there. */
#pragma once

#include "grader/lab/debug/expression.h"

/* Within the step's warp: its next line; the same, passing over calls; its next visit to the same
 * line, which in a loop is the next trip; and the first line after its next barrier. */
uint32_t steps_by_line(const Logbook *logbook, uint32_t from, int direction);
uint32_t steps_over_calls(const Logbook *logbook, uint32_t from, int direction);
uint32_t steps_by_trip(const Logbook *logbook, uint32_t from, int direction);
uint32_t steps_by_barrier(const Logbook *logbook, uint32_t from, int direction);

/* Whether a step only goes on with a line whose call has returned. */
bool steps_resumes_line(const Logbook *logbook, uint32_t step);

/* The first or the last step of the step's warp. */
uint32_t steps_to_end(const Logbook *logbook, uint32_t from, int direction);

/* Where a warp is in its program, in terms that suit any warp of any block. */
typedef struct {
    uint32_t phase, line;
    uint32_t visit; /* to that line in that phase, from 0 */
} ProgramPoint;

ProgramPoint steps_point(const Logbook *logbook, uint32_t step);

/* The warp's step at that point, or the nearest that it has. */
uint32_t steps_find_point(const Logbook *logbook, uint32_t warp, ProgramPoint point);

/* The step at a place in the logbook's block. If the logbook does not reach it, or its step is
 * NO_STEP, this is the nearest, and never NO_STEP. */
uint32_t steps_find_place(const Logbook *logbook, RunPlace place);

/* Stops at a line, where a condition holds, or both. A condition alone stops where it becomes true
 * in some lane. */
typedef struct {
    uint32_t line;      /* or 0 */
    Inquiry *condition; /* or NULL */
} Breakpoint;

/* An empty array that owns its Breakpoints' conditions, and a copy of one. */
GArray *breakpoints_new(void);
GArray *breakpoints_copy(const GArray *breakpoints);

/* The next step of any warp that a breakpoint stops at, and the lanes that it stops for. From
 * NO_STEP, the whole block is searched. */
uint32_t steps_to_breakpoint(Logbook *logbook, uint32_t from, int direction,
                             const GArray *breakpoints, uint32_t *lanes);

/* The next write or read of a cell in the launch, which may be another block's; or nowhere. */
RunPlace steps_to_access(const CellGrid *grid, uint64_t cell, uint32_t from, int direction,
                         bool writes);

/* The earlier access of a race, whose later one is made by this step; or nowhere. */
RunPlace steps_to_rival(const Logbook *logbook, const Finding *race, uint32_t step);
