/* The quick pass's proof that an access is neither a race nor a read of something unwritten.
 *
 * It accepts what most kernels do: shared words that are read a barrier after they were written,
 * and global words that are only read or that one thread keeps to itself. False from any of these
 * functions means "cannot tell", and sends the launch to the careful pass. */
#pragma once

#include "simt/array.h"
#include "simt/checks/pattern.h"

typedef struct {
    uint64_t readable;      /* written before the latest barrier, and not since */
    uint64_t read, written; /* since the latest barrier */
} ScreenBits;

typedef struct Undo Undo;

typedef struct {
    ScreenBits *bits;    /* one bit per shared word */
    uint16_t *writers;   /* per shared word, the thread that wrote it */
    uint16_t *readers;   /* and the one that read it, or SEVERAL_READERS; NULL if not kept */
    bool lacked_readers; /* a write was refused that they might have cleared */
    bool read_writable;  /* global memory */
    uint32_t n_bits;
    Undo *undo;
    size_t n_undos, undo_room;
    GArray *first_stores;
} Screen;

/* Keeping readers makes every shared read slower, but lets a thread overwrite a word that it alone
 * has read, as a reduction does. */
void screen_init(Screen *screen, uint32_t shared_bytes, bool keeps_readers);
void screen_clear(Screen *screen);

/* Readies the run's arrays, and numbers `threads` threads from `first_owner` + 1. */
bool screen_begin_launch(SimtRun *run, uint64_t threads, uint32_t *first_owner);

/* Keeps this machine's stores to global memory, or undoes them. */
void screen_end_launch(Screen *screen, SimtRun *run, bool undo);

void screen_enter_block(Screen *screen);
void screen_barrier(Screen *screen);

/* Each access covers `pattern`, whose lowest address is word `word` of the shared memory or of the
 * array. `thread` is lane 0's number: in the block for shared memory, as an owner for global. */
bool screen_shared_write(Screen *screen, const Pattern *pattern, uint32_t word, uint32_t thread);
bool screen_reads_own_words(const Screen *screen, const Pattern *pattern, uint32_t word,
                            uint32_t thread);
void screen_note_readers(Screen *screen, const Pattern *pattern, uint32_t word, uint32_t thread);
bool screen_global_read(Array *array, const Pattern *pattern, uint32_t word, uint32_t thread,
                        uint32_t first_owner);
bool screen_global_write(Screen *screen, Array *array, const Pattern *pattern, uint32_t word,
                         uint32_t thread, uint32_t first_owner);
void screen_note_store(Screen *screen, Array *array, uint32_t line);

/* A chunk's bits in the two ScreenBits that it straddles. */
static inline void chunk_halves(const Chunk *chunk, uint32_t word, uint64_t halves[2])
{
    halves[0] = chunk->bits << word % 64;
    halves[1] = chunk->bits >> 1 >> (63 - word % 64);
}

static inline bool screen_shared_read(Screen *screen, const Pattern *pattern, uint32_t word,
                                      uint32_t thread)
{
    uint64_t unready = 0;
    if (G_UNLIKELY(screen->readers))
        screen_note_readers(screen, pattern, word, thread);
    for (uint32_t i = 0; i < pattern->n_chunks; i++) {
        ScreenBits *bits = &screen->bits[word / 64 + pattern->chunks[i].at];
        uint64_t halves[2];
        chunk_halves(&pattern->chunks[i], word, halves);
        unready |= (halves[0] & ~bits[0].readable) | (halves[1] & ~bits[1].readable);
        bits[0].read |= halves[0];
        bits[1].read |= halves[1];
    }
    return !unready || screen_reads_own_words(screen, pattern, word, thread);
}
