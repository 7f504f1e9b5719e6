/* Remembers what global memory held before a launch, so that the launch can be taken back.
 *
 * The parallel pass needs that when it is abandoned, and so does a native program's launch that is
 * to be run again from its -G build. Memory is saved a small page at a time, just before the first
 * store to that page. Any thread may do the saving. */
#pragma once

#include "simt/run.h"

#include <pthread.h>
#include <stdatomic.h>

enum { JOURNAL_PAGE_BYTES = 1024 };

struct Journal {
    uint32_t number;      /* changes each time that the journal is emptied */
    pthread_mutex_t lock; /* ThreadSanitizer cannot see a GMutex */
    GArray *pages;
};

Journal *journal_new(void);
void journal_free(Journal *journal);

/* Forgets what has been saved, and readies the run's arrays for a launch. */
void journal_begin(SimtRun *run);

/* Puts back all that has been saved since then, and empties the journal. */
void journal_undo(SimtRun *run);

void journal_save_page(Journal *journal, Array *array, uint32_t page);

/* To be called before an aligned store, which lies within one page. */
static inline void journal_note_store(Journal *journal, Array *array, uint64_t offset)
{
    const uint32_t page = (uint32_t)(offset / JOURNAL_PAGE_BYTES);
    if (array->saved_in &&
        atomic_load_explicit(&array->saved_in[page], memory_order_acquire) != journal->number)
        journal_save_page(journal, array, page);
}
