#include "simt/checks/screen.h"

#include "simt/address.h"
#include "simt/machine/paths.h"
#include "simt/run.h"

#include <stdatomic.h>
#include <string.h>

/* What a word held before the quick pass first stored to it. */
struct Undo {
    uint32_t array, word;
    uint32_t data, state;
};

typedef struct {
    Array *array;
    uint32_t line;
} FirstStore;

enum { SEVERAL_READERS = UINT16_MAX };

void screen_init(Screen *screen, uint32_t shared_bytes, bool keeps_readers)
{
    const uint32_t words = shared_bytes / 4 + 1;
    *screen = (Screen){
        .n_bits = words / 64 + 2,
        .writers = g_new(uint16_t, words),
        .readers = keeps_readers ? g_new0(uint16_t, words) : NULL,
        .first_stores = g_array_new(FALSE, FALSE, sizeof(FirstStore)),
    };
    screen->bits = g_new(ScreenBits, screen->n_bits);
}

void screen_clear(Screen *screen)
{
    g_free(screen->bits);
    g_free(screen->writers);
    g_free(screen->readers);
    g_free(screen->undo);
    g_array_unref(screen->first_stores);
}

void screen_enter_block(Screen *screen)
{
    memset(screen->bits, 0, screen->n_bits * sizeof(ScreenBits));
}

void screen_barrier(Screen *screen)
{
    for (uint32_t i = 0; i < screen->n_bits; i++)
        screen->bits[i] =
            (ScreenBits){ .readable = screen->bits[i].readable | screen->bits[i].written };
}

/* Whether every word that was written since the barrier was written by the lane now touching it,
 * and, for a read, whether the rest are readable; for a write, whether no other has read them. */
static bool touches_own_words(const Screen *screen, const Pattern *pattern, uint32_t word,
                              uint32_t thread, bool is_read)
{
    EACH_ACTIVE_LANE (l, pattern->mask) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            const ScreenBits *bits = &screen->bits[at / 64];
            const uint64_t bit = UINT64_C(1) << at % 64;
            const bool is_own =
                bits->written & bit ? screen->writers[at] == thread + l
                : is_read
                    ? (bits->readable & bit) != 0
                    : !(bits->read & bit) || (screen->readers && screen->readers[at] == thread + l);
            if (!is_own)
                return false;
        }
    }
    return true;
}

bool screen_reads_own_words(const Screen *screen, const Pattern *pattern, uint32_t word,
                            uint32_t thread)
{
    return touches_own_words(screen, pattern, word, thread, true);
}

/* The `read` bits of 32 words in a row. */
static uint32_t read_bits(const Screen *screen, uint32_t word)
{
    const ScreenBits *bits = &screen->bits[word / 64];
    return (uint32_t)(bits[0].read >> word % 64 | bits[1].read << 1 << (63 - word % 64));
}

void screen_note_readers(Screen *screen, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint16_t *readers = screen->readers;
    if (pattern->is_contiguous && !read_bits(screen, word)) {
        readers += word;
        EACH_LANE (l)
            readers[l] = (uint16_t)(thread + l);
        return;
    }
    EACH_ACTIVE_LANE (l, pattern->witnesses) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            uint64_t *read = &screen->bits[at / 64].read;
            const bool had_another = *read >> at % 64 & 1 && readers[at] != thread + l;
            readers[at] = had_another ? SEVERAL_READERS : (uint16_t)(thread + l);
            *read |= UINT64_C(1) << at % 64;
        }
    }
}

static void note_writers(Screen *screen, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint16_t *writers = screen->writers + word;
    if (pattern->is_contiguous) {
        EACH_LANE (l)
            writers[l] = (uint16_t)(thread + l);
        return;
    }
    for (uint32_t i = 0; i < pattern->size / 4; i++)
        EACH_ACTIVE_LANE (l, pattern->mask)
            writers[pattern->word.lane[l] + i] = (uint16_t)(thread + l);
}

bool screen_shared_write(Screen *screen, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint64_t halves[MAX_CHUNKS][2];
    uint64_t touched = 0;
    for (uint32_t i = 0; i < pattern->n_chunks; i++) {
        const ScreenBits *bits = &screen->bits[word / 64 + pattern->chunks[i].at];
        chunk_halves(&pattern->chunks[i], word, halves[i]);
        for (uint32_t h = 0; h < 2; h++)
            touched |= halves[i][h] & (bits[h].read | bits[h].written);
    }
    if (pattern->has_overlap)
        return false;
    if (touched && !touches_own_words(screen, pattern, word, thread, false)) {
        screen->lacked_readers = !screen->readers;
        return false;
    }
    for (uint32_t i = 0; i < pattern->n_chunks; i++) {
        ScreenBits *bits = &screen->bits[word / 64 + pattern->chunks[i].at];
        for (uint32_t h = 0; h < 2; h++) {
            bits[h].written |= halves[i][h];
            bits[h].readable &= ~halves[i][h];
        }
    }
    note_writers(screen, pattern, word, thread);
    return true;
}

/* A global word's owner is twice a thread's number, plus 1 once that thread has written it. Twice
 * `first_owner` means that several have read it, and anything less is from an earlier launch. */
bool screen_begin_launch(SimtRun *run, uint64_t threads, uint32_t *first_owner)
{
    if (run->next_owner + threads >= INT32_MAX)
        return false;
    *first_owner = run->next_owner;
    run->next_owner += (uint32_t)threads + 1;
    for (guint i = 0; i < run->arrays->len; i++) {
        Array *array = run->arrays->pdata[i];
        if (array && array->data && !array->owners && !array->is_read_only &&
            array->space != SPACE_HOST)
            array->owners = g_malloc0_n(array->size / 4 + 1, sizeof *array->owners);
    }
    return true;
}

static bool claim_for_reading(_Atomic uint32_t *owner, uint32_t mine, uint32_t shared)
{
    uint32_t seen = atomic_load_explicit(owner, memory_order_relaxed);
    while (seen != shared && (seen & ~1U) != mine) {
        if (seen > shared && seen & 1)
            return false;
        if (atomic_compare_exchange_weak(owner, &seen, seen < shared ? mine : shared))
            break;
    }
    return true;
}

bool screen_global_read(Array *array, const Pattern *pattern, uint32_t word, uint32_t thread,
                        uint32_t first_owner)
{
    const uint32_t *states = (const uint32_t *)(void *)array->state;
    EACH_ACTIVE_LANE (l, pattern->mask) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            if (!claim_for_reading(&array->owners[at], 2 * (thread + l), 2 * first_owner) ||
                states[at] != STATE_WRITTEN)
                return false;
        }
    }
    return true;
}

static void remember(Screen *screen, Array *array, uint32_t word)
{
    if (screen->n_undos == screen->undo_room) {
        screen->undo_room = MAX(screen->undo_room * 2, 4096);
        screen->undo = g_renew(Undo, screen->undo, screen->undo_room);
    }
    Undo *undo = &screen->undo[screen->n_undos++];
    undo->array = address_number(array->base);
    undo->word = word;
    memcpy(&undo->data, array->data + word * 4, 4);
    memcpy(&undo->state, array->state + word * 4, 4);
    memset(array->state + word * 4, STATE_WRITTEN, 4);
}

bool screen_global_write(Screen *screen, Array *array, const Pattern *pattern, uint32_t word,
                         uint32_t thread, uint32_t first_owner)
{
    EACH_ACTIVE_LANE (l, pattern->mask) {
        const uint32_t mine = 2 * (thread + l);
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            uint32_t seen = atomic_load_explicit(&array->owners[at], memory_order_relaxed);
            if (seen == mine + 1)
                continue;
            if ((seen >= 2 * first_owner && seen != mine) ||
                !atomic_compare_exchange_strong(&array->owners[at], &seen, mine + 1))
                return false;
            remember(screen, array, at);
        }
    }
    return true;
}

void screen_note_store(Screen *screen, Array *array, uint32_t line)
{
    for (guint i = 0; i < screen->first_stores->len; i++) {
        FirstStore *store = &g_array_index(screen->first_stores, FirstStore, i);
        if (store->array == array) {
            store->line = MIN(store->line, line);
            return;
        }
    }
    const FirstStore store = { array, line };
    g_array_append_val(screen->first_stores, store);
}

void screen_end_launch(Screen *screen, SimtRun *run, bool undo)
{
    for (size_t i = 0; undo && i < screen->n_undos; i++) {
        const Undo *old = &screen->undo[i];
        const Array *array = run->arrays->pdata[old->array];
        memcpy(array->data + old->word * 4, &old->data, 4);
        memcpy(array->state + old->word * 4, &old->state, 4);
    }
    for (guint i = 0; !undo && i < screen->first_stores->len; i++) {
        const FirstStore *store = &g_array_index(screen->first_stores, FirstStore, i);
        array_note_store(store->array, store->line);
        store->array->last_writer = run->n_launches;
    }
}
