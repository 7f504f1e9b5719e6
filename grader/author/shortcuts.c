#include "grader/author/shortcuts.h"

#include "base/list.h"
#include "grader/lab/check.h"
#include "grader/lab/problem/problem.h"

enum { LANES = 32, SECTOR = 32, MOST_DECOYS = 4096 };

/* Leaves `*report` NULL unless there is such a file and it is right. */
static gboolean measure_file(const Lab *lab, const char *source, Report **report, GError **error)
{
    if (!source)
        return TRUE;
    g_autoptr(Report) made =
        check_source(lab, source, &(CheckOptions){ .shape = &lab->goal_shape }, error);
    if (made && made->measured_shape &&
        (made->verdict == VERDICT_PASS || made->verdict == VERDICT_GOAL_MISSED)) {
        *report = g_steal_pointer(&made);
        return TRUE;
    }
    return made != NULL;
}

static bool meets_goals(const Lab *lab, const SimtCounters *counters, const Resources *resources)
{
    const Work work = { lab->goal_shape, true, true, *counters,
                        .uses_shared_memory = counters->shared_load_requests > 0 };
    return goals_are_met(lab, &work, resources);
}

/* The counters if one thread took the turn of every thread of a launch, one after another. It moves
 * the same bytes, a word at a time, and needs no barrier, shuffle or atomic. */
static SimtCounters in_one_thread(const SimtCounters *all)
{
    const uint64_t loads = all->global_load_bytes / 4, stores = all->global_store_bytes / 4;
    SimtCounters one = *all;
    one.warp_instructions = one.longest_warp_instructions = all->thread_instructions;
    one.branches = LANES * all->branches;
    one.global_load_requests = one.global_load_sectors = one.load_waits = loads;
    one.global_store_requests = one.global_store_sectors = stores;
    one.idle_read_lanes = (LANES - 1) * loads;
    one.wasted_read_bytes = SECTOR * loads - 4 * loads;
    one.wasted_write_bytes = SECTOR * stores - 4 * stores;
    one.narrow_read_bytes = one.wanted_read_bytes = all->global_load_bytes;
    one.busiest_warp_read_bytes = one.busiest_block_read_bytes = all->global_load_bytes;
    one.busiest_block_write_bytes = all->global_store_bytes;
    one.broadcast_load_bytes = 0;
    one.shared_load_requests = one.shared_load_wavefronts = all->shared_load_bytes / 4;
    one.shared_store_requests = one.shared_store_wavefronts = all->shared_store_bytes / 4;
    one.scalar_multiplies += all->matrix_multiply_adds;
    one.matrix_multiply_adds = one.global_wide_load_bytes = one.divergent_branches = 0;
    one.shared_load_conflicts = one.shared_store_conflicts = one.barriers = one.shuffles = 0;
    one.atomics = one.shared_atomics = one.global_atomics = 0;
    one.shared_atomic_conflicts = one.global_atomic_conflicts = 0;
    one.busiest_block_atomics = one.busiest_address_atomics = 0;
    one.launches = one.grid_blocks = one.grid_threads = 1;
    return one;
}

static bool one_thread_meets_goals(const Lab *lab, const Report *right)
{
    if (!right)
        return false;
    const SimtCounters one = in_one_thread(&right->counters);
    return meets_goals(lab, &one, &right->resources);
}

/* The decoy does what the solution does, any number of times, beside a kernel that misses a goal.
 */
static bool decoy_meets_goals(const Lab *lab, const Report *slow, const Report *solution)
{
    if (!slow || !solution || slow->verdict != VERDICT_GOAL_MISSED)
        return false;
    SimtCounters decoys = solution->counters;
    for (uint32_t n = 1; n <= MOST_DECOYS; n *= 2) {
        SimtCounters both = slow->counters;
        simt_counters_add(&both, &decoys);
        if (meets_goals(lab, &both, &slow->resources))
            return true;
        const SimtCounters as_many = decoys;
        simt_counters_add(&decoys, &as_many);
    }
    return false;
}

gboolean shortcuts_find(const Lab *lab, GPtrArray *found, GError **error)
{
    if (lab->n_goals == 0)
        return TRUE;
    /* A reference has its own solve and its headers already. */
    Lab open = *lab;
    open.supplied = "";
    open.has_launcher = false;
    g_autoptr(Report) reference = NULL;
    g_autoptr(Report) starter = NULL;
    g_autoptr(Report) solution = NULL;
    if (!measure_file(&open, lab->reference_source, &reference, error) ||
        !measure_file(lab, lab->starter_verdict == VERDICT_GOAL_MISSED ? lab->starter : NULL,
                      &starter, error) ||
        !measure_file(lab, lab->solution, &solution, error))
        return FALSE;
    if (reference && reference->verdict == VERDICT_PASS)
        list_add(found,
                 "the reference meets them, and every student has its file; make it slow, or "
                 "add a goal that it misses");
    if (one_thread_meets_goals(lab, solution) || one_thread_meets_goals(lab, starter) ||
        one_thread_meets_goals(lab, reference))
        list_add(found, "one thread that does all the work would meet them; add a ceiling on "
                        "`busiest_warp_read_bytes` or on `longest_warp_instructions`");
    if (decoy_meets_goals(lab, starter, solution) || decoy_meets_goals(lab, reference, solution))
        list_add(found,
                 "a kernel that misses them would meet them with a decoy launched beside it; "
                 "state each as a ceiling on a total");
    return TRUE;
}
