#include "simt/observers/shadow.h"

#include "simt/observers/observers.h"
#include "simt/observers/order.h"

enum {
    MAX_SHADOW_BYTES = 360 << 20,
    MAX_LIST_LENGTH = 1024,
    MAX_LISTED = 1 << 22, /* Touches, in all the lists of a run; a list itself counts as a few */
    LIST_OVERHEAD = 8,
};

static bool is_over_limit(const SimtRun *run)
{
    return run->shadow_bytes > (run->native ? run->options.max_history : MAX_SHADOW_BYTES);
}

static Shadow *shadow_new(SimtRun *run, uint32_t size, uint32_t shift)
{
    const uint32_t n_pages = (size >> shift) / SHADOW_PAGE_CELLS + 1;
    Shadow *shadow = g_malloc0(sizeof(Shadow) + n_pages * sizeof(History *));
    shadow->run = run;
    shadow->shift = shift;
    shadow->n_pages = n_pages;
    shadow->lists = g_array_new(FALSE, FALSE, sizeof(TouchList));
    return shadow;
}

void shadow_free(Shadow *shadow)
{
    for (uint32_t i = 0; i < shadow->n_pages; i++) {
        shadow->run->shadow_bytes -= shadow->pages[i] ? SHADOW_PAGE_CELLS * sizeof(History) : 0;
        g_free(shadow->pages[i]);
    }
    for (guint i = 0; shadow->lists->data && i < shadow->lists->len; i++) {
        GArray *touches = g_array_index(shadow->lists, TouchList, i).touches;
        shadow->run->n_listed -= touches->len + LIST_OVERHEAD;
        g_array_unref(touches);
    }
    g_array_unref(shadow->lists);
    g_free(shadow);
}

History *shadow_add_page(Shadow *shadow, uint32_t index)
{
    shadow->run->shadow_bytes += SHADOW_PAGE_CELLS * sizeof(History);
    return shadow->pages[index / SHADOW_PAGE_CELLS] = g_new0(History, SHADOW_PAGE_CELLS);
}

void shadow_list_clear(const Shadow *shadow, History *cell)
{
    TouchList *list = shadow_list(shadow, cell);
    if (list) {
        shadow->run->n_listed -= list->touches->len;
        *list = (TouchList){ g_array_set_size(list->touches, 0), 0, UINT32_MAX };
    }
}

bool shadow_list_add(Shadow *shadow, History *cell, Touch touch, uint32_t settled)
{
    if (shadow->run->n_listed >= MAX_LISTED)
        return false;
    if (!cell->list) {
        const TouchList empty = { g_array_new(FALSE, FALSE, sizeof(Touch)), 0, UINT32_MAX };
        cell->list = g_array_append_val(shadow->lists, empty)->len;
        shadow->run->n_listed += LIST_OVERHEAD;
    }
    TouchList *list = shadow_list(shadow, cell);
    GArray *touches = list->touches;
    if (touches->len > 0 && g_array_index(touches, Touch, 0).time < settled) {
        guint kept = 0;
        for (guint i = 0; i < touches->len; i++)
            if (g_array_index(touches, Touch, i).time >= settled)
                g_array_index(touches, Touch, kept++) = g_array_index(touches, Touch, i);
        shadow->run->n_listed -= touches->len - kept;
        g_array_set_size(touches, kept);
    }
    if (touches->len == MAX_LIST_LENGTH)
        return false;
    g_array_append_val(touches, touch);
    list->any |= touch.kind;
    list->all &= touch.kind;
    shadow->run->n_listed++;
    return true;
}

static Shadow *refine(Shadow *coarse, uint32_t size, uint32_t shift)
{
    Shadow *fine = shadow_new(coarse->run, size, shift);
    fine->has_atomics = coarse->has_atomics;
    for (uint32_t i = 0; i <= size >> shift && !is_over_limit(fine->run); i++) {
        const uint32_t old = i >> (coarse->shift - shift);
        if (!coarse->pages[old / SHADOW_PAGE_CELLS])
            continue;
        History *cell = shadow_cell(fine, i);
        *cell = *shadow_cell(coarse, old);
        const TouchList *list = shadow_list(coarse, cell);
        cell->list = 0;
        for (guint k = 0; list && k < list->touches->len; k++)
            cell->has_gap |=
                !shadow_list_add(fine, cell, g_array_index(list->touches, Touch, k), 0);
    }
    shadow_free(coarse);
    return fine;
}

void shadows_forget(SimtRun *run)
{
    EACH_LIVE_ARRAY (array, run)
        g_clear_pointer(&array->shadow, shadow_free);
}

/* A native program earns no mark, and has to go on. So its oldest history makes way. */
static void make_room(const Machine *machine)
{
    shadows_forget(machine->run);
    run_report(machine->run, VERDICT_LIMIT_EXCEEDED, SEVERITY_WARNING, machine->launch->step.line,
               0, "For a full check, run the program at a smaller size.",
               "%s touches more memory than the race check can remember here, so a race between "
               "blocks that are far apart could go unseen.",
               machine->launch->step.kernel->source_name);
}

Shadow *shadow_for(Machine *machine, const Instr *instr, Array *array, uint32_t size)
{
    const uint32_t shift = MIN(size / 2, 2);
    if (machine->run->native && is_over_limit(machine->run))
        make_room(machine);
    if (!array->shadow)
        array->shadow = shadow_new(machine->run, array->size, shift);
    else if (shift < array->shadow->shift)
        array->shadow = refine(array->shadow, array->size, shift);
    if (!machine->run->native && is_over_limit(machine->run))
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, instr->line,
                      "Use less scratch memory, or a smaller shape.",
                      "The kernel touches more memory than can be checked for races within the "
                      "memory limit.");
    return array->shadow;
}

static const char *verb(const Touch *touch)
{
    if (!(touch->kind & TOUCH_WRITE))
        return "reads";
    return touch->kind & TOUCH_ATOMIC ? "atomically updates" : "writes";
}

static bool has_barrier_between(const Machine *machine, uint32_t line, uint32_t other)
{
    for (guint pc = 0; pc < machine->code->instrs->len; pc++)
        if (machine->instrs[pc].op == OP_BARRIER && machine->instrs[pc].line > MIN(line, other) &&
            machine->instrs[pc].line < MAX(line, other))
            return true;
    return false;
}

/* Whether the kernel has a fence of this scope, or a write that releases in it. */
static bool has_release(const Machine *machine, ThreadScope scope)
{
    for (guint pc = 0; pc < machine->code->instrs->len; pc++)
        if (machine->instrs[pc].op == OP_FENCE && machine->instrs[pc].flags == scope)
            return true;
    for (guint i = 0; i < machine->code->accesses->len; i++)
        if (machine->accesses[i].releases && machine->accesses[i].scope == scope)
            return true;
    return false;
}

static bool names_orders(const Machine *machine)
{
    for (guint i = 0; i < machine->code->accesses->len; i++)
        if (machine->accesses[i].names_order)
            return true;
    return false;
}

/* Whether any thread looks at an atomic or a flag to decide what to do. */
static bool has_poll(const Machine *machine)
{
    for (guint i = 0; i < machine->code->accesses->len; i++)
        if (machine->accesses[i].strength && machine->accesses[i].uses & USE_BRANCH)
            return true;
    return false;
}

/* What to do in place of two blocks' plain accesses to one element. */
static const char *cure_across_blocks(const Race *race)
{
    const Instr *a = &race->machine->instrs[race->earlier->pc],
                *b = &race->machine->instrs[race->later->pc];
    const bool both_store = race->earlier->kind & race->later->kind & TOUCH_WRITE;
    if (a->line == b->line && race->array->size <= 8)
        return "To add the blocks' results up in one place, use atomicAdd.";
    if (a->line == b->line && !both_store)
        return "Two blocks update the same element. If each element should have one thread, check "
               "the index and the guard. If they are meant to add into one place, use atomicAdd.";
    return both_store ? "Give each element to one thread."
                      : "To read what another block writes, split the work into two launches.";
}

/* For a race on a flag itself, and not on the data that it guards. No fence would cure that. */
static const char *advice_for_flag(const Race *race)
{
    const Touch *read = race->earlier->kind & TOUCH_WRITE ? race->later : race->earlier;
    const Touch *write = read == race->later ? race->earlier : race->later;
    const uint32_t strong = TOUCH_VOLATILE | TOUCH_ATOMIC;
    if (!code_waits_on_load(race->machine->code, read->pc))
        return NULL;
    if (!(read->kind & strong))
        return "If this loop waits for another block, an ordinary load will not do: the compiler "
               "may make it only once, or a cache may keep giving the old value. Read and write "
               "the flag through a volatile pointer, or with atomics.";
    return write->kind & strong
               ? NULL
               : "Another block waits on this place, so an ordinary store will not do: the "
                 "compiler may delay it or leave it out. Write it through a volatile pointer too, "
                 "or with atomicExch.";
}

static char *advice_across_blocks(const Race *race)
{
    const Machine *machine = race->machine;
    const Touch *a = race->earlier;
    const Touch *b = race->later;
    const Instr *swap = &machine->instrs[a->kind & TOUCH_ATOMIC ? a->pc : b->pc];
    if ((a->kind | b->kind) & TOUCH_BLOCK_SCOPE)
        return g_strdup(
            "An atomic of block scope is atomic only among the threads of one block. Use the "
            "device-wide one, such as atomicAdd.");
    const char *for_flag = advice_for_flag(race);
    if (for_flag)
        return g_strdup(for_flag);
    if (swap->op == OP_ATOMIC && swap->mode == ATOMIC_SWAP &&
        !(machine->accesses[swap->detail].uses & USE_BRANCH))
        return g_strdup(
            "A compare-and-swap does nothing if another thread came first. Compare its result "
            "with the guess, and try again in a loop until they agree.");
    if (a->kind & b->kind & TOUCH_WRITE && (a->kind | b->kind) & TOUCH_POLL &&
        machine->accesses[swap->detail].uses & USE_LOOP_TEST)
        return g_strdup("Other blocks wait on this place with an atomic, which a plain store races "
                        "with. Release a lock with atomicExch, after a __threadfence(). Reset a "
                        "counter only when no block can still be looking at it.");
    if ((a->kind | b->kind) & TOUCH_ATOMIC &&
        (!has_poll(machine) || a->kind & b->kind & TOUCH_WRITE))
        return g_strdup(
            "Atomics are safe only against other atomics, and blocks run in no fixed order. "
            "Clear the place before the launch, and read it in a later one.");
    if (has_poll(machine) && names_orders(machine))
        return g_strdup(
            "An atomic orders other accesses only if the write releases and the read that sees "
            "it acquires, both in device scope. The data must be written before the first and "
            "touched after the second.");
    if (has_poll(machine) && !has_release(machine, SCOPE_DEVICE))
        return g_strdup(
            has_release(machine, SCOPE_BLOCK)
                ? "A fence of block scope does not reach other blocks. Use __threadfence()."
                : "An atomic or a flag alone does not make earlier writes visible to another "
                  "block. Call __threadfence() between those writes and the atomic or flag.");
    if (has_poll(machine))
        return g_strdup(
            "A handover takes four steps, in this order: every writer writes; __threadfence(), "
            "with __syncthreads() if several threads wrote; an atomic or a flag says so; and "
            "the reader sees that before it touches the data. One is missing or out of place.");
    const bool has_tried =
        (a->kind | b->kind) & TOUCH_VOLATILE || has_release(machine, SCOPE_DEVICE);
    return g_strconcat(
        has_tried
            ? "Neither volatile nor a fence makes one block wait for another, or makes += atomic. "
            : "Blocks run in no fixed order, and __syncthreads() does not reach across them. ",
        cure_across_blocks(race), NULL);
}

/* Only what the two accesses prove. In a lab, the grader tests where a barrier would help. */
static const char *advice_in_block(const Race *race)
{
    const Touch *earlier = race->earlier;
    const Touch *later = race->later;
    const uint32_t line = race->machine->instrs[later->pc].line;
    const uint32_t other = race->machine->instrs[earlier->pc].line;
    if (line != other)
        return has_barrier_between(race->machine, line, other)
                   ? NULL
                   : "There is no __syncthreads() between the two lines.";
    if (earlier->kind & later->kind & TOUCH_WRITE)
        return "Two threads compute the same index, so one's value replaces the other's.";
    if (earlier->thread / WARP_SIZE == later->thread / WARP_SIZE)
        return "Even lanes of one warp do not move in lockstep, volatile or not, though older "
               "books rely on it. Read into a variable, wait at __syncthreads() (__syncwarp() if "
               "only one warp takes part), and then write. If threads add into one place, use "
               "atomicAdd or a reduction.";
    return "Read into a variable, wait at __syncthreads(), and then write. If threads add into "
           "one place, use atomicAdd or a reduction.";
}

static Symptom symptom_of(const Race *race)
{
    const uint32_t block_threads = race->machine->launch->n_warps * WARP_SIZE;
    if (race->earlier->kind & TOUCH_PENDING)
        return SYMPTOM_RACE_WITH_COPY;
    return race->earlier->thread / block_threads == race->later->thread / block_threads
               ? SYMPTOM_RACE_IN_BLOCK
               : SYMPTOM_RACE_OF_BLOCKS;
}

static void report_unordered(const Race *race, const char *lead, const char *first)
{
    const Machine *machine = race->machine;
    const Instr *instr = &machine->instrs[race->later->pc];
    const uint32_t other = machine->instrs[race->earlier->pc].line;
    const Symptom symptom = symptom_of(race);
    g_autofree char *advice = symptom == SYMPTOM_RACE_OF_BLOCKS ? advice_across_blocks(race)
                                                                : g_strdup(advice_in_block(race));
    Finding *finding =
        symptom == SYMPTOM_RACE_WITH_COPY
            ? run_report(machine->run, VERDICT_RACE, SEVERITY_ERROR, instr->line, other, NULL,
                         "%s while the asynchronous copy that %s started on line %u may still be "
                         "writing it.",
                         lead, first, other)
            : run_report(
                  machine->run, VERDICT_RACE, SEVERITY_ERROR, instr->line, other, advice,
                  "%s, which %s %s on line %u. Nothing orders the two, so either may come first.",
                  lead, first, verb(race->earlier), other);
    if (!finding)
        return;
    const uint32_t kinds = race->earlier->kind | race->later->kind;
    finding->facts = array_facts(race->array, symptom, race->offset,
                                 machine->accesses[instr->detail].element_size);
    finding->facts.names_threads = true;
    finding->facts.thread = race->later->thread;
    finding->facts.other_thread = race->earlier->thread;
    finding->facts.both_store =
        race->earlier->kind & race->later->kind & TOUCH_WRITE && !(kinds & TOUCH_ATOMIC);
}

void race_report(const Race *race)
{
    const Machine *machine = race->machine;
    const Touch *earlier = race->earlier;
    const Instr *instr = &machine->instrs[race->later->pc];
    const uint32_t line = instr->line;
    const uint32_t other = machine->instrs[earlier->pc].line;
    const Severity severity = race->is_same_value ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (run_has_reported(machine->run, VERDICT_RACE, severity, line, other))
        return;
    g_autofree char *element = array_describe_element(
        race->array, race->offset, machine->accesses[instr->detail].element_size);
    g_autofree char *first = machine_describe_thread(machine, earlier->thread);
    g_autofree char *second = machine_describe_thread(machine, race->later->thread);
    g_autofree char *lead =
        g_strdup_printf("On line %u, %s %s %s", line, second, verb(race->later), element);
    if (race->is_same_value)
        run_report(machine->run, VERDICT_RACE, severity, line, other,
                   "The result is the same in either order, but one thread would do.",
                   "Both %s (line %u) and %s (line %u) write the same value to %s.", first, other,
                   second, line, element);
    else if (earlier->thread >= ORDER_FIRST_COPIER)
        run_report(machine->run, VERDICT_RACE, severity, line, other,
                   "Every thread that uses the data must first wait at the barrier or pipeline "
                   "that tracks the copy. A __syncthreads() does not wait for it.",
                   "%s without having waited for the asynchronous copy of line %u.", lead, other);
    else
        report_unordered(race, lead, first);
}
