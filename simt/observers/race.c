/* Finds data races. Each word of memory has a shadow, which remembers who last wrote it and who has
 * read it since. Two accesses race when one is a write and nothing orders them; order.h decides
 * that. The second half of this file walks the accesses, and the first puts a race into words. */
#include "simt/observers/observers.h"

#include "simt/machine/access.h"
#include "simt/observers/order.h"

enum { PAGE_CELLS = 256, MAX_SHADOW_BYTES = 320 << 20 };

typedef enum {
    TOUCH_READ = 0,
    TOUCH_WRITE = 1,
    TOUCH_ATOMIC = 2,    /* does not race with another such */
    TOUCH_PENDING = 4,   /* a cp.async that has not been waited for */
    TOUCH_NO_CHANGE = 8, /* a write of the value that was there */
    TOUCH_SWAP = 16,     /* a compare-and-swap, whose first guess is by custom a plain read */
} TouchKind;

/* One thread's access to one place. */
typedef struct {
    uint32_t thread, time;
    uint32_t line : 24, kind : 8; /* TouchKinds */
} Touch;

typedef struct {
    Observer observer;
    Order *order;
    uint32_t start_time;   /* of the launch */
    uint32_t overlap_time; /* the start of the earliest launch that may still be running */
} Races;

/* One lane's access, with what is needed to judge it quickly. */
typedef struct {
    const Races *races;
    Machine *machine;
    const Warp *warp;
    const Array *array;
    uint32_t offset, element_size;
    Touch mine;
    uint32_t settled; /* accesses before this time are ordered, whoever made them */
} RaceSite;

static const char *verb(const Touch *touch)
{
    if (!(touch->kind & TOUCH_WRITE))
        return "reads";
    return touch->kind & TOUCH_ATOMIC ? "atomically updates" : "writes";
}

static bool has_op_between(const Machine *machine, Opcode op, uint32_t first_line,
                           uint32_t last_line)
{
    for (guint pc = 0; pc < machine->code->instrs->len; pc++)
        if (machine->instrs[pc].op == op && machine->instrs[pc].line > first_line &&
            machine->instrs[pc].line < last_line)
            return true;
    return false;
}

static const char *advice_for(const RaceSite *site, const Touch *earlier, const Touch *later)
{
    const uint32_t block_threads = site->machine->launch->n_warps * WARP_SIZE;
    const bool is_across_blocks = earlier->thread / block_threads != later->thread / block_threads;
    const Touch *write = earlier->kind & TOUCH_WRITE ? earlier : later;
    const Touch *other = write == earlier ? later : earlier;
    if (earlier->kind & TOUCH_PENDING)
        return "Wait for the copy first. A wait covers only the copies of the thread that waits, "
               "so a __syncthreads() must follow it before other threads use the data.";
    if (is_across_blocks && has_op_between(site->machine, OP_ATOMIC, write->line, other->line))
        return "An atomic alone does not make earlier writes visible to another block. Call "
               "__threadfence() between those writes and the atomic.";
    if (is_across_blocks)
        return "Blocks run in no fixed order, and __syncthreads() does not reach across them. Give "
               "each element to one thread, add with atomicAdd, or split the work into two "
               "launches.";
    if ((earlier->kind | later->kind) & TOUCH_ATOMIC && earlier->line != later->line)
        return "Atomics are safe only against other atomics. Put a __syncthreads() between "
               "clearing and adding, and between adding and reading.";
    if (other->kind & TOUCH_WRITE)
        return "Two threads have the same index: check that it depends on every direction of "
               "threadIdx. If they are meant to add into one place, use atomicAdd or a reduction.";
    if (earlier->line == later->line && earlier->thread / WARP_SIZE == later->thread / WARP_SIZE)
        return "Even lanes of one warp do not move in lockstep, volatile or not, though older "
               "books rely on it. Read into a variable, wait at __syncthreads() (__syncwarp() if "
               "only one warp takes part), and then write. If threads add into one place, use "
               "atomicAdd or a reduction.";
    if (earlier->line == later->line)
        return "Read into a variable, wait at __syncthreads(), and then write. If threads add into "
               "one place, use atomicAdd or a reduction.";
    if (has_op_between(site->machine, OP_BARRIER, write->line, other->line))
        return "A thread that is a trip ahead overwrites data that another still needs. Put a "
               "__syncthreads() after the reads, at the end of the loop.";
    return "Put a __syncthreads() between the two lines, where every thread of the block reaches "
           "it. Even lanes of one warp need __syncwarp(): they do not move in lockstep.";
}

static void report(const RaceSite *site, const Touch *earlier, const Touch *later)
{
    SimtRun *run = site->machine->run;
    /* Whichever comes first, everyone sees the same value. */
    const bool is_harmless =
        !(earlier->kind & TOUCH_PENDING) &&
        (later->kind & TOUCH_WRITE ? later->kind : earlier->kind) & TOUCH_NO_CHANGE;
    const Severity severity = is_harmless ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (run_has_reported(run, VERDICT_RACE, severity, later->line, earlier->line) ||
        (is_harmless && !(earlier->kind & later->kind & TOUCH_WRITE)))
        return;
    g_autofree char *element =
        array_describe_element(site->array, site->offset, site->element_size);
    g_autofree char *first = machine_describe_thread(site->machine, earlier->thread);
    g_autofree char *second = machine_describe_thread(site->machine, later->thread);
    if (earlier->time < site->races->start_time)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   "Put both launches on one stream, or make the second wait with cudaEventRecord "
                   "and cudaStreamWaitEvent.",
                   "On line %u, %s %s %s, which a launch on another stream %s on line %u. Nothing "
                   "orders the two streams, so either may come first.",
                   (unsigned)later->line, second, verb(later), element, verb(earlier),
                   (unsigned)earlier->line);
    else if (is_harmless)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   "The result is the same in either order, but one thread would do.",
                   "Both %s (line %u) and %s (line %u) write the same value to %s.", first,
                   (unsigned)earlier->line, second, (unsigned)later->line, element);
    else if (earlier->kind & TOUCH_PENDING)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   advice_for(site, earlier, later),
                   "On line %u, %s %s %s while the asynchronous copy that %s started on line %u "
                   "may still be writing it.",
                   (unsigned)later->line, second, verb(later), element, first,
                   (unsigned)earlier->line);
    else
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   advice_for(site, earlier, later),
                   "On line %u, %s %s %s, which %s %s on line %u. Nothing orders the two, so "
                   "either may come first.",
                   (unsigned)later->line, second, verb(later), element, first, verb(earlier),
                   (unsigned)earlier->line);
}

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

/* When the launch started that came `back` launches before the previous one. */
static uint32_t earlier_start(const Launch *launch, uint32_t back)
{
    return launch->run->start_times[(launch->index - 1 - back) % SIMT_MAX_BESIDE];
}

/* Whether an access that an earlier launch made at `time` may happen during this one. */
static bool launch_overlaps(const Launch *launch, uint32_t time)
{
    uint32_t back = 0;
    while (earlier_start(launch, back) > time)
        back++;
    return launch->step.beside >> back & 1;
}

static inline bool is_unordered(const RaceSite *site, const Touch *old)
{
    if (G_LIKELY(old->time < site->settled))
        return false;
    if (G_UNLIKELY(old->time < site->races->start_time))
        return launch_overlaps(site->machine->launch, old->time);
    return old->kind & TOUCH_PENDING ||
           (old->thread != site->mine.thread &&
            !order_precedes(site->races->order, site->warp, site->mine.thread % WARP_SIZE,
                            old->thread, old->time));
}

static inline bool is_race(const RaceSite *site, const Touch *old)
{
    const Touch *mine = &site->mine;
    if (!((old->kind | mine->kind) & TOUCH_WRITE) || old->kind & mine->kind & TOUCH_ATOMIC ||
        !is_unordered(site, old))
        return false;
    if ((old->kind | mine->kind) & TOUCH_SWAP && !(old->kind & mine->kind & TOUCH_WRITE))
        return false;
    report(site, old, mine);
    return true;
}

/* Of two earlier accesses, the one further from this thread is likelier to race with a write. */
static inline uint32_t distance(const RaceSite *site, const Touch *old)
{
    const uint32_t block_threads = site->machine->launch->n_warps * WARP_SIZE;
    if (old->thread / WARP_SIZE == site->mine.thread / WARP_SIZE)
        return 0;
    return old->thread - (uint32_t)site->machine->block * block_threads < block_threads ? 1 : 2;
}

static inline void note_other(const RaceSite *site, AccessHistory *cell, bool has_atomics)
{
    Touch *others = cell->others;
    is_race(site, &cell->write);
    for (uint32_t i = 0; has_atomics && i < 2; i++)
        is_race(site, &others[i]);
    if (others[0].time >= site->settled && others[0].thread != site->mine.thread &&
        (others[1].time < site->settled ||
         distance(site, &others[0]) >= distance(site, &others[1]) ||
         !is_unordered(site, &others[1])))
        others[1] = others[0];
    others[0] = site->mine;
}

static void note_write(const RaceSite *site, AccessHistory *cell)
{
    const bool is_one_of_several = is_race(site, &cell->write);
    is_race(site, &cell->others[0]);
    is_race(site, &cell->others[1]);
    cell->write = site->mine;
    if (!is_one_of_several)
        cell->write.kind &= ~(uint32_t)TOUCH_NO_CHANGE;
    if (site->mine.kind & TOUCH_PENDING)
        cell->write.time = UINT32_MAX;
}

static uint32_t touch_kind(const Races *races, const Warp *warp, const WarpAccess *part)
{
    const Access *access = part->access;
    if (access->kind == ACCESS_UPDATE)
        return TOUCH_ATOMIC | TOUCH_WRITE | (part->instr->mode == ATOMIC_SWAP ? TOUCH_SWAP : 0);
    if (access->kind == ACCESS_READ)
        return access->strength != STRENGTH_PLAIN || part->instr->op == OP_MBARRIER ? TOUCH_ATOMIC
                                                                                    : TOUCH_READ;
    if (part->instr->op != OP_STORE)
        return TOUCH_WRITE | (part->instr->op == OP_ASYNC_COPY ? TOUCH_PENDING : 0);
    /* A volatile store after a fence is how a flag is raised; without one it is a plain store. */
    const bool is_strong = access->strength == STRENGTH_VOLATILE
                               ? order_has_fenced(races->order, warp)
                               : access->strength != STRENGTH_PLAIN;
    return TOUCH_WRITE | (is_strong ? TOUCH_ATOMIC : 0);
}

static inline void touch(RaceSite *site, Shadow *shadow, uint32_t offset, uint32_t size)
{
    const uint32_t shift = shadow->shift;
    const bool is_plain_write = (site->mine.kind & (TOUCH_WRITE | TOUCH_ATOMIC)) == TOUCH_WRITE;
    for (uint32_t i = offset >> shift; i << shift < offset + size; i++) {
        site->offset = i << shift;
        if (is_plain_write)
            note_write(site, cell_at(shadow, i));
        else
            note_other(site, cell_at(shadow, i), shadow->has_atomics);
    }
}

/* Most accesses are plain reads of one cell a lane, so those have a loop to themselves. */
static void note_reads(RaceSite *site, Shadow *shadow, const WarpAccess *part, uint32_t lanes)
{
    const uint32_t first_thread = machine_thread(site->machine, site->warp, 0);
    EACH_ACTIVE_LANE (l, lanes) {
        site->mine.thread = first_thread + l;
        site->offset = access_lane_offset(part, l);
        note_other(site, cell_at(shadow, site->offset >> shadow->shift), shadow->has_atomics);
    }
}

static void check(const Races *races, const Warp *warp, const WarpAccess *part)
{
    Machine *machine = races->observer.machine;
    const Access *access = part->access;
    Shadow *shadow = shadow_for(machine, part->instr, part->array, access->size);
    if (access->strength == STRENGTH_RELEASE && access->kind != ACCESS_READ &&
        part->instr->op != OP_MBARRIER)
        order_fence(races->order, warp);
    const uint32_t kind = touch_kind(races, warp, part);
    const uint32_t lanes =
        access->is_by_lanes || kind != TOUCH_READ ? part->pattern->mask : part->pattern->witnesses;
    const uint32_t unchanged = kind & TOUCH_WRITE && !(kind & TOUCH_ATOMIC) ? ~part->changed : 0;
    RaceSite site = {
        .races = races,
        .machine = machine,
        .warp = warp,
        .array = part->array,
        .element_size = access->element_size,
        .mine = { .time = machine->run->time, .line = part->instr->line },
        .settled = part->array->space == SPACE_SHARED ? order_block_time(races->order)
                                                      : races->overlap_time,
    };
    shadow->has_atomics |= kind & TOUCH_ATOMIC && kind & TOUCH_WRITE;
    if (!access->is_by_lanes)
        machine_charge(machine, lane_count(lanes) * (access->size >> shadow->shift) / 4);
    const uint32_t first_thread = machine_thread(machine, warp, 0);
    if (kind == TOUCH_READ && access->size == 1U << shadow->shift && !access->length &&
        !machine->is_stopped) {
        note_reads(&site, shadow, part, lanes);
        return;
    }
    EACH_ACTIVE_LANE (l, machine->is_stopped ? 0 : lanes) {
        const uint32_t offset = access_lane_offset(part, l);
        site.mine.thread = first_thread + l;
        site.mine.kind = kind | (unchanged >> l & 1 ? TOUCH_NO_CHANGE : 0);
        if (kind & TOUCH_ATOMIC && access->kind != ACCESS_WRITE)
            order_acquire(races->order, warp, part->array->base + offset);
        touch(&site, shadow, offset, access_lane_size(warp, access, l));
        if (kind & TOUCH_ATOMIC && kind & TOUCH_WRITE)
            order_publish(races->order, warp, part->array->base + offset);
    }
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    for (const WarpAccess *part = parts; part < parts + n; part++)
        if (!part->array->is_read_only && part->array->space != SPACE_LOCAL)
            check((Races *)observer, warp, part);
}

static void on_copy_done(Observer *observer, Array *array, uint32_t offset, uint32_t size)
{
    Shadow *shadow = array->shadow;
    for (uint32_t byte = offset; shadow && byte < offset + size; byte += 1U << shadow->shift) {
        Touch *write = &cell_at(shadow, byte >> shadow->shift)->write;
        if (write->kind & TOUCH_PENDING) {
            write->kind &= ~(uint32_t)TOUCH_PENDING;
            write->time = observer->machine->run->time;
        }
    }
}

static void finish(Observer *observer)
{
    for (uint32_t i = 0; i < observer->machine->n_shared; i++)
        g_clear_pointer(&observer->machine->shared[i].shadow, shadow_free);
}

void race_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .accesses = on_accesses,
        .copy_done = on_copy_done,
        .finish = finish,
    };
    Races *races = machine_attach(machine, &ops, sizeof *races);
    races->order = order_attach(machine);
    races->start_time = races->overlap_time = ++machine->run->time;
    for (uint32_t back = 0; back < SIMT_MAX_BESIDE; back++)
        if (machine->launch->step.beside >> back & 1)
            races->overlap_time = earlier_start(machine->launch, back);
}
