/* The history that the race check keeps of an array, and how it puts a race into words. */
#pragma once

#include "simt/machine/machine.h"

typedef enum {
    TOUCH_WRITE = 1 << 0,
    TOUCH_ATOMIC = 1 << 1,
    TOUCH_VOLATILE = 1 << 2,
    TOUCH_BLOCK_SCOPE = 1 << 3, /* in global memory, but atomic only within its block */
    TOUCH_POLL = 1 << 4,        /* an atomic or volatile read whose value decides a branch */
    TOUCH_PENDING = 1 << 5,     /* a cp.async that has not been waited for */
    TOUCH_NO_CHANGE = 1 << 6,   /* a write of the value that was there */
} TouchKind;

/* One thread's access to one place. */
typedef struct {
    uint32_t thread, time;
    uint32_t pc : 24, kind : 8; /* TouchKinds */
} Touch;

/* The history of one place: its latest write that was not atomic, and the other accesses since.
 * Two of those are enough while only block barriers order threads; any more go into a list. */
typedef struct {
    Touch write, others[2];
    uint32_t list : 31;   /* its number in the shadow, from 1; or 0 */
    uint32_t has_gap : 1; /* an access was dropped that might have excused a conflict */
} History;

typedef struct {
    GArray *touches;
    uint32_t any, all; /* the TouchKinds that any of them has, and that all have */
} TouchList;

enum { SHADOW_PAGE_CELLS = 256 };

struct Shadow {
    SimtRun *run;
    uint32_t
        shift; /* a cell covers 1 << shift bytes: a word, until something narrower is touched */
    uint32_t n_pages;
    bool has_atomics;
    GArray *lists; /* of TouchList */
    History *pages[];
};

/* The array's shadow, made fine enough for accesses of `size` bytes. Stops the machine if that
 * passes the memory limit. */
Shadow *shadow_for(Machine *machine, const Instr *instr, Array *array, uint32_t size);

/* Frees the shadows of the arrays in global memory. */
void shadows_forget(SimtRun *run);

History *shadow_add_page(Shadow *shadow, uint32_t index);

static inline History *shadow_cell(Shadow *shadow, uint32_t index)
{
    History *page = shadow->pages[index / SHADOW_PAGE_CELLS];
    return &(G_LIKELY(page) ? page : shadow_add_page(shadow, index))[index % SHADOW_PAGE_CELLS];
}

/* NULL if the cell has none. It lasts until a list is next added to. */
static inline TouchList *shadow_list(const Shadow *shadow, const History *cell)
{
    return cell->list ? &g_array_index(shadow->lists, TouchList, cell->list - 1) : NULL;
}

/* Adds to a cell's list, dropping what came before `settled`. False if there is no room. */
bool shadow_list_add(Shadow *shadow, History *cell, Touch touch, uint32_t settled);
void shadow_list_clear(const Shadow *shadow, History *cell);

/* Two accesses to the element at `offset` that nothing orders. */
typedef struct {
    const Machine *machine;
    const Array *array;
    uint32_t offset;
    const Touch *earlier, *later;
    bool is_same_value;
} Race;

void race_report(const Race *race);
