#include "simt/checks/race.h"

#include "simt/checks/race_report.h"

#include <string.h>

enum { PAGE_CELLS = 256, MAX_SHADOW_BYTES = 320 << 20 };

/* The latest write, and two of the reads and atomics since. Keeping two may miss a race that needs
 * three threads to show, but never invents one. */
typedef struct {
    Touch write, others[2];
} AccessHistory;

struct Shadow {
    SimtRun *run;
    uint32_t shift; /* a cell covers 1 << shift bytes: a word, until something narrower is stored */
    uint32_t n_pages;
    bool has_atomics;
    AccessHistory *pages[];
};

static Shadow *shadow_new(SimtRun *run, uint32_t size, uint32_t shift)
{
    const uint32_t n_pages = (size >> shift) / PAGE_CELLS + 1;
    Shadow *shadow = g_malloc0(sizeof(Shadow) + n_pages * sizeof(AccessHistory *));
    shadow->run = run;
    shadow->shift = shift;
    shadow->n_pages = n_pages;
    return shadow;
}

void shadow_free(Shadow *shadow)
{
    for (uint32_t i = 0; i < shadow->n_pages; i++) {
        shadow->run->shadow_bytes -= shadow->pages[i] ? PAGE_CELLS * sizeof(AccessHistory) : 0;
        g_free(shadow->pages[i]);
    }
    g_free(shadow);
}

static inline AccessHistory *cell_at(Shadow *shadow, uint32_t index)
{
    AccessHistory **page = &shadow->pages[index / PAGE_CELLS];
    if (G_UNLIKELY(!*page)) {
        *page = g_new0(AccessHistory, PAGE_CELLS);
        shadow->run->shadow_bytes += PAGE_CELLS * sizeof(AccessHistory);
    }
    return &(*page)[index % PAGE_CELLS];
}

static Shadow *refine(Shadow *coarse, uint32_t size, uint32_t shift)
{
    Shadow *fine = shadow_new(coarse->run, size, shift);
    fine->has_atomics = coarse->has_atomics;
    for (uint32_t i = 0; i <= size >> shift && fine->run->shadow_bytes <= MAX_SHADOW_BYTES; i++) {
        const uint32_t old = i >> (coarse->shift - shift);
        if (coarse->pages[old / PAGE_CELLS])
            *cell_at(fine, i) = *cell_at(coarse, old);
    }
    shadow_free(coarse);
    return fine;
}

static Shadow *shadow_for(Machine *machine, const Instr *instr, Array *array, uint32_t size)
{
    const uint32_t shift = MIN(size / 2, 2);
    if (!array->shadow)
        array->shadow = shadow_new(machine->run, array->size, shift);
    else if (shift < array->shadow->shift)
        array->shadow = refine(array->shadow, array->size, shift);
    if (machine->run->shadow_bytes > MAX_SHADOW_BYTES)
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, instr->line,
                      "Use less scratch memory, or a smaller shape.",
                      "The kernel touches more memory than can be checked for races within the "
                      "memory limit.");
    return array->shadow;
}

/* One lane's access, with what is needed to judge it quickly. */
typedef struct {
    RaceSite site;
    Touch mine;
    uint32_t settled; /* accesses before this time are ordered, whoever made them */
} Check;

static Check check_of(Machine *machine, const Warp *warp, const Instr *instr, const Array *array,
                      uint32_t kind)
{
    return (Check){
        .site = { .machine = machine,
                  .warp = warp,
                  .array = array,
                  .element_size = machine->accesses[instr->detail].element_size },
        .mine = { .time = machine->run->time, .line = instr->line, .kind = kind },
        .settled = array->space == SPACE_SHARED ? machine->order.block_time
                                                : machine->launch->overlap_time,
    };
}

static inline bool is_unordered(const Check *check, const Touch *old)
{
    if (G_LIKELY(old->time < check->settled))
        return false;
    if (G_UNLIKELY(old->time < check->site.machine->launch->start_time))
        return launch_overlaps(check->site.machine->launch, old->time);
    return old->kind & TOUCH_PENDING ||
           (old->thread != check->mine.thread &&
            !order_precedes(check->site.machine, check->site.warp, check->mine.thread % WARP_SIZE,
                            old->thread, old->time));
}

static inline bool races(const Check *check, const Touch *old)
{
    const Touch *mine = &check->mine;
    if (!((old->kind | mine->kind) & TOUCH_WRITE) || old->kind & mine->kind & TOUCH_ATOMIC ||
        !is_unordered(check, old))
        return false;
    if ((old->kind | mine->kind) & TOUCH_SWAP && !(old->kind & mine->kind & TOUCH_WRITE))
        return false;
    race_report(&check->site, old, mine);
    return true;
}

/* Of two earlier accesses, the one further from this thread is likelier to race with a write. */
static inline uint32_t distance(const Check *check, const Touch *old)
{
    const uint32_t block_threads = check->site.machine->launch->n_warps * WARP_SIZE;
    if (old->thread / WARP_SIZE == check->mine.thread / WARP_SIZE)
        return 0;
    return old->thread - (uint32_t)check->site.machine->block * block_threads < block_threads ? 1
                                                                                              : 2;
}

static inline void note_other(const Check *check, AccessHistory *cell, bool has_atomics)
{
    Touch *others = cell->others;
    races(check, &cell->write);
    for (uint32_t i = 0; has_atomics && i < 2; i++)
        races(check, &others[i]);
    if (others[0].time >= check->settled && others[0].thread != check->mine.thread &&
        (others[1].time < check->settled ||
         distance(check, &others[0]) >= distance(check, &others[1]) ||
         !is_unordered(check, &others[1])))
        others[1] = others[0];
    others[0] = check->mine;
}

static void note_write(const Check *check, AccessHistory *cell)
{
    const bool is_one_of_several = races(check, &cell->write);
    races(check, &cell->others[0]);
    races(check, &cell->others[1]);
    cell->write = check->mine;
    if (!is_one_of_several)
        cell->write.kind &= ~(uint32_t)TOUCH_NO_CHANGE;
    if (check->mine.kind & TOUCH_PENDING)
        cell->write.time = UINT32_MAX;
}

void race_touch(Machine *machine, const Warp *warp, const Instr *instr, uint32_t lane, Array *array,
                uint32_t offset, uint32_t size, uint32_t kind)
{
    if (size == 0 || machine->is_stopped)
        return;
    Shadow *shadow = shadow_for(machine, instr, array, size);
    Check check = check_of(machine, warp, instr, array, kind);
    check.mine.thread = machine_thread(machine, warp, lane);
    shadow->has_atomics |= (kind & TOUCH_ATOMIC) && (kind & TOUCH_WRITE);
    for (uint32_t i = offset >> shadow->shift; i <= (offset + size - 1) >> shadow->shift; i++) {
        check.site.offset = i << shadow->shift;
        if ((kind & (TOUCH_WRITE | TOUCH_ATOMIC)) == TOUCH_WRITE)
            note_write(&check, cell_at(shadow, i));
        else
            note_other(&check, cell_at(shadow, i), shadow->has_atomics);
    }
}

static bool is_all_written(const Array *array, const Pattern *pattern, uint32_t offset)
{
    const uint32_t *states = (const uint32_t *)(void *)(array->state + offset);
    uint32_t unwritten = 0;
    for (uint32_t w = 0; w < pattern->size / 4; w++)
        EACH_ACTIVE_LANE (l, pattern->witnesses)
            unwritten |= states[pattern->word.lane[l] + w];
    return !unwritten;
}

bool race_warp_read(Machine *machine, const Warp *warp, const Instr *instr, Array *array,
                    const Pattern *pattern, uint32_t offset)
{
    if (array->is_freed || array->space == SPACE_HOST || !is_all_written(array, pattern, offset))
        return false;
    Shadow *shadow = shadow_for(machine, instr, array, pattern->size);
    if (machine->is_stopped)
        return false;
    Check check = check_of(machine, warp, instr, array, TOUCH_READ);
    const uint32_t first_thread = machine_thread(machine, warp, 0);
    const uint32_t shift = shadow->shift;
    machine_charge(machine, lane_count(pattern->witnesses) * (pattern->size >> shift) / 4);
    EACH_ACTIVE_LANE (l, pattern->witnesses) {
        const uint32_t first = (offset + pattern->word.lane[l] * 4) >> shift;
        check.mine.thread = first_thread + l;
        for (uint32_t i = first; i < first + (pattern->size >> shift); i++) {
            check.site.offset = i << shift;
            note_other(&check, cell_at(shadow, i), shadow->has_atomics);
        }
    }
    return true;
}

static bool changes_memory(const Warp *warp, const Access *access, uint32_t lane,
                           const Array *array, uint32_t offset)
{
    const uint32_t *words = (const uint32_t *)(void *)(array->data + offset);
    const uint32_t *states = (const uint32_t *)(void *)(array->state + offset);
    uint32_t changes = 0;
    for (uint32_t w = 0; w < access->n_words; w++)
        changes |= states[w] | (words[w] ^ warp->reg[access->words[w]].lane[lane]);
    return changes;
}

bool race_warp_write(Machine *machine, const Warp *warp, const Instr *instr, Array *array,
                     const Pattern *pattern, uint32_t offset)
{
    if (!array->data || array->is_read_only || array->space == SPACE_HOST || pattern->has_overlap)
        return false;
    Shadow *shadow = shadow_for(machine, instr, array, pattern->size);
    if (machine->is_stopped)
        return false;
    Check check = check_of(machine, warp, instr, array, TOUCH_WRITE);
    const uint32_t first_thread = machine_thread(machine, warp, 0);
    const uint32_t shift = shadow->shift;
    machine_charge(machine, lane_count(pattern->mask) * (pattern->size >> shift) / 4);
    array_note_store(array, instr->line);
    array->last_writer = machine->run->n_launches;
    EACH_ACTIVE_LANE (l, pattern->mask) {
        const uint32_t at = offset + pattern->word.lane[l] * 4;
        const bool changes = changes_memory(warp, &machine->accesses[instr->detail], l, array, at);
        machine->progress += changes;
        check.mine.thread = first_thread + l;
        check.mine.kind = changes ? TOUCH_WRITE : TOUCH_WRITE | TOUCH_NO_CHANGE;
        for (uint32_t i = at >> shift; i < (at + pattern->size) >> shift; i++) {
            check.site.offset = i << shift;
            note_write(&check, cell_at(shadow, i));
        }
        for (uint32_t w = 0; w < pattern->size; w += 4)
            memset(array->state + at + w, STATE_WRITTEN, 4);
    }
    return true;
}

void race_complete(Machine *machine, Array *array, uint32_t offset, uint32_t size)
{
    Shadow *shadow = array->shadow;
    for (uint32_t byte = offset; shadow && byte < offset + size; byte += 1U << shadow->shift) {
        Touch *write = &cell_at(shadow, byte >> shadow->shift)->write;
        if (write->kind & TOUCH_PENDING) {
            write->kind &= ~(uint32_t)TOUCH_PENDING;
            write->time = machine->run->time;
        }
    }
}
