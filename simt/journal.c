#include "simt/journal.h"

#include <string.h>

typedef struct {
    Array *array;
    uint64_t offset;
    uint32_t size;
    uint8_t *contents; /* its bytes and then their states; NULL if none had been written */
} SavedPage;

static void saved_page_clear(gpointer page)
{
    g_free(((SavedPage *)page)->contents);
}

Journal *journal_new(void)
{
    Journal *journal = g_new0(Journal, 1);
    pthread_mutex_init(&journal->lock, NULL);
    journal->pages = g_array_new(FALSE, FALSE, sizeof(SavedPage));
    g_array_set_clear_func(journal->pages, saved_page_clear);
    return journal;
}

void journal_free(Journal *journal)
{
    pthread_mutex_destroy(&journal->lock);
    g_array_unref(journal->pages);
    g_free(journal);
}

static void empty(Journal *journal)
{
    g_array_set_size(journal->pages, 0);
    journal->number++;
}

void journal_begin(SimtRun *run)
{
    empty(run->journal);
    EACH_LIVE_ARRAY (array, run)
        if (array_is_writable(array) && !array->saved_in)
            array->saved_in =
                g_malloc0_n(array->size / JOURNAL_PAGE_BYTES + 1, sizeof *array->saved_in);
}

/* A thread that finds the page marked may store to it at once, so it is marked only once it has
 * been copied. */
static void save_page(Journal *journal, Array *array, uint32_t page)
{
    const uint64_t offset = (uint64_t)page * JOURNAL_PAGE_BYTES;
    SavedPage saved = { array, offset, (uint32_t)MIN(array->size - offset, JOURNAL_PAGE_BYTES),
                        NULL };
    if (!bytes_are_all(array->state + offset, saved.size, STATE_NEVER_WRITTEN)) {
        saved.contents = g_malloc_n(saved.size, 2);
        memcpy(saved.contents, array->data + offset, saved.size);
        memcpy(saved.contents + saved.size, array->state + offset, saved.size);
    }
    g_array_append_val(journal->pages, saved);
    atomic_store_explicit(&array->saved_in[page], journal->number, memory_order_release);
}

void journal_save_page(Journal *journal, Array *array, uint32_t page)
{
    pthread_mutex_lock(&journal->lock);
    if (!array->sparse && array->saved_in[page] != journal->number)
        save_page(journal, array, page);
    pthread_mutex_unlock(&journal->lock);
}

void journal_undo(SimtRun *run)
{
    const GArray *pages = run->journal->pages;
    for (guint i = 0; i < pages->len; i++) {
        const SavedPage *saved = &g_array_index(pages, SavedPage, i);
        Array *array = saved->array;
        if (array->is_freed)
            continue;
        if (saved->contents) {
            array_write(array, saved->offset, saved->size, saved->contents,
                        saved->contents + saved->size);
        } else {
            memset(array->data + saved->offset, POISON, saved->size);
            memset(array->state + saved->offset, STATE_NEVER_WRITTEN, saved->size);
        }
    }
    empty(run->journal);
}
